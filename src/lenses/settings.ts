import type { Line } from '../evidence/changed-lines.ts';
import { splitLines } from '../record/text.ts';

/** One value in a configuration file. */
export interface Setting {
  /** The section and the keys that lead to it, joined by dots. */
  path: string;
  key: string;
  value: string;
  line: number;
}

const TOKEN =
  /<([\w.]+)>|<\/[\w.]+>|(?:"([\w@/.*-]+)"|'([\w@/.*-]+)'|([\w.-]+))\s*(?::(?=[\s"'[{\dtf]|$)|\+?=(?![=>]))|"((?:[^"\\]|\\.)*)"|'([^']*)'|(\s(?:#|\/\/).*)|([^\s,[\]{}()<>"';]+)/g;
const LONGEST_LINE = 2000;

/** Why some of these lines hide settings from `readSettings`, if they do. One long value, such as a key, hides none. */
export function whyUnread(lines: Line[]): string | undefined {
  const long = lines.find(({ text }) => text.length > LONGEST_LINE && text.includes('{'));
  return long && `line ${long.line} has more than ${LONGEST_LINE.toLocaleString('en')} characters`;
}

/**
 * The values of a configuration file, each under the keys that enclose it. It goes by indentation and by tokens, not by a
 * grammar, because the same setting is written in JSON, YAML, TOML, INI, XML, JavaScript and Python.
 */
export function readSettings(text: string): Setting[] {
  const settings: Setting[] = [];
  const open: { indent: number; keys: string[] }[] = [];
  let section: string[] = [];
  for (const [index, line] of splitLines(text).entries()) {
    if (/^\s*($|#|\/\/|;|<!--)/.test(line) || line.length > LONGEST_LINE) continue;
    const header = /^\[+([\w.:"* -]+)\]+\s*(#|$)/.exec(line)?.[1];
    // YAML lets a list stand as deep as its key.
    const indent = line.search(/\S/) + (/^\s*- /.test(line) ? 1 : 0);
    while ((open.at(-1)?.indent ?? -1) >= indent) open.pop();
    if (header) {
      section = [header];
      continue;
    }
    const outer = [...section, ...open.flatMap(({ keys }) => keys)];
    const keys: string[] = [];
    for (const match of line.replace(/^\s*- /, '').matchAll(TOKEN)) {
      const key = match[1] ?? match[2] ?? match[3] ?? match[4];
      const value = match[5] ?? match[6] ?? match[8];
      if (key !== undefined) keys.push(key);
      if (value === undefined) continue;
      const path = [...outer, ...keys];
      settings.push({ path: path.join('.'), key: path.at(-1) ?? '', value, line: index + 1 });
    }
    open.push({ indent, keys });
  }
  return settings;
}
