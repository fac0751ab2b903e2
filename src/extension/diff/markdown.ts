/** Markdown that renders as exactly this text: no markup, HTML, image, icon or link, not even a bare address. */
export function literal(text: string): string {
  return text
    .replace(/[!-/:-@[-`{-~]/g, '\\$&')
    .split(/\r\n|[\r\n]/)
    .map((line) => line.trim())
    .join('  \n');
}

/** A code block that nothing in `text` can close. */
export function fenced(text: string, language = ''): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = '`'.repeat(longest + 1);
  return `${fence}${/^\w+$/.test(language) ? language : ''}\n${text}\n${fence}`;
}
