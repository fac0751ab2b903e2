import { SourceText } from '../../syntax/node.ts';
import type { Declared, Manifest, Role } from '../../packages/package.ts';
import { parseRequirement } from './requirement.ts';

const ROLES = new Map<string, Role>([
  ['install_requires', 'runtime'],
  ['extras_require', 'development'],
  ['tests_require', 'development'],
  ['setup_requires', 'build'],
]);

/** The strings in the lists of one literal. The keys of a dictionary and the arguments of a call are not among them. */
function* listedStrings(text: string, start: number): Generator<[text: string, offset: number]> {
  const token = /#.*|"([^"\n]*)"|'([^'\n]*)'|[[\]{}()]/g;
  const open: string[] = [];
  token.lastIndex = start;
  for (let match = token.exec(text); match; match = token.exec(text)) {
    const string = match[1] ?? match[2];
    if (string !== undefined) {
      if (open.at(-1) === '[' || (open.length === 1 && open[0] === '(')) yield [string, match.index];
    } else if ('[{('.includes(match[0])) open.push(match[0]);
    else if (!match[0].startsWith('#')) open.pop();
    if (open.length === 0) return;
  }
}

/** Reads setup.cfg, and the literal lists of setup.py. Nothing is run. */
export function read(text: string): Manifest {
  const file = new SourceText(text);
  const declared: Declared[] = [];
  function add(written: string, offset: number, role: Role) {
    const requirement = /^\s*[a-z0-9][\w.-]*\s*($|[[(<>=!~@;])/i.test(written) && parseRequirement(written);
    if (requirement) declared.push({ ...requirement, role, line: file.lineAt(offset) });
  }

  if (/^\[(options|metadata)\b/m.test(text)) {
    let [section, key] = ['', ''];
    for (const { 0: line, index } of text.matchAll(/^[^#;\n].*/gm)) {
      section = /^\[(.*)\]/.exec(line)?.[1] ?? section;
      const [, newKey, value = ''] = /^(?:([^\s=:]+)\s*[=:])?(.*)/.exec(line.replace(/\s#.*/, '')) ?? [];
      key = newKey ?? key;
      const role = section === 'options.extras_require' ? 'development' : section === 'options' && ROLES.get(key);
      if (role) add(value, index, role);
    }
    return { declared };
  }

  for (const match of text.matchAll(/\b(\w+_requires?)["']?\s*[=:]\s*(\w*)/g)) {
    const role = ROLES.get(match[1]!);
    const literal = match[2] ? new RegExp(`^${match[2]}\\s*=\\s*(?=[[{(])`, 'm').exec(text) : match;
    const start = literal ? literal.index + literal[0].length : text.length;
    if (!role || !/[[{(]/.test(text[start] ?? '')) continue;
    for (const [written, offset] of listedStrings(text, start)) add(written, offset, role);
  }
  return { declared };
}
