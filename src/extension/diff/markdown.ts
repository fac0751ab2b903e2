const CODE_SPAN = /(?<!`)`([^`]+)`(?!`)/;

const escaped = (text: string) => text.replace(/[!-/:-@[-`{-~]/g, '\\$&');

/**
 * Markdown that renders as this text: no markup, HTML, image, icon or link, not even a bare address. As in the panel,
 * backticks set code in its typeface, where nothing is markup either.
 */
export function literal(text: string): string {
  const inLine = (line: string) => line.split(CODE_SPAN).map((part, at) => (at % 2 ? `\`${part}\`` : escaped(part)));
  return text
    .split(/\r\n|[\r\n]/)
    .map((line) => inLine(line.trim()).join(''))
    .join('  \n');
}

/** A code block that nothing in `text` can close. */
export function fenced(text: string, language = ''): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = '`'.repeat(longest + 1);
  return `${fence}${/^\w+$/.test(language) ? language : ''}\n${text}\n${fence}`;
}
