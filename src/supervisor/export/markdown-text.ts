import { stripControlCharacters } from '../../base/control-characters.ts';

/** A forge turns these into mentions, links, references and emoji even when they are escaped, but not inside code. */
const LIVE = /@|#\d|:\/\/|www\.|\bgh-\d|:[\w+-]+:/i;

const oneLine = (text: string) => stripControlCharacters(text.replace(/\s+/g, ' ')).trim();

/** More backticks than the text has in a row. */
function fenceFor(text: string, least: number): string {
  return '`'.repeat((text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length + 1), least));
}

export function code(text: string): string {
  const line = oneLine(text) || ' ';
  const fence = fenceFor(line, 1);
  return fence.length > 1 ? `${fence} ${line} ${fence}` : fence + line + fence;
}

export function codeBlock(lines: string[]): string {
  const text = stripControlCharacters(lines.join('\n'));
  const fence = fenceFor(text, 3);
  return `${fence}text\n${text}\n${fence}`;
}

/** Outside text as one line that renders as itself. Only its code spans keep their meaning. */
export function prose(text: string): string {
  const words = oneLine(text).replace(/`([^`]+)`([.,:;]?)(?!\S)|\S+/g, (word, quoted?: string, mark?: string) => {
    if (quoted !== undefined) return code(quoted) + mark!;
    const [, stem = '', stop = ''] = /^(.*?)([.,:;]?)$/.exec(word)!;
    if (LIVE.test(stem)) return code(stem) + stop;
    return LIVE.test(word) ? code(word) : word.replace(/[\\`*_~[\]<>&|$#!]/g, '\\$&');
  });
  // At the start of a line, these would begin a list or a rule.
  return words.replace(/^(\d*)([-+=.)])/, '$1\\$2');
}
