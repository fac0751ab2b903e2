import type { Regex } from './language.ts';

const TOKEN =
  /\\[^]|\[\^?\]?(?:\\[^]|[^\]\\])*\]|\(\?#[^)]*\)|\(\?P=\w+\)|\(\?P<|\(\?>|\(\?[a-zA-Z]+[:)]|[*+?}]\+|\{,|#[^\n]*|\s/g;

/** A pattern of Python's `re` in JavaScript's syntax. `flagNames` is the source text of its flags argument. */
export function fromPython(pattern: string, flagNames: string): Regex {
  const inline = /^\s*\(\?([a-zA-Z]+)\)/.exec(pattern)?.[1] ?? '';
  const has = (letter: string, name: string) =>
    inline.includes(letter) || new RegExp(`\\b(?:${letter.toUpperCase()}|${name})\\b`).test(flagNames);
  const verbose = has('x', 'VERBOSE');

  function translate(token: string): string {
    if (token === '\\A') return '^';
    if (token === '\\Z' || token === '\\z') return '$';
    if (token === '(?P<') return '(?<';
    if (token === '{,') return '{0,';
    if (token.startsWith('[')) return token.replace(/^(\[\^?)\]/, '$1\\]');
    if (token.startsWith('(?P=')) return `\\k<${token.slice(4, -1)}>`;
    // An atomic group or a possessive repeat never gives back what it took, so it does not count as a repeat.
    if (token === '(?>') return '(?=';
    if (/^[*+?}]\+$/.test(token)) return { '*': '?', '+': '', '?': '?', '}': '}' }[token[0]!]!;
    if (token.startsWith('(?')) return token.endsWith(':') ? '(?:' : '';
    if (token.startsWith('\\')) return token;
    if (verbose) return '';
    return token.startsWith('#') ? `#${token.slice(1).replaceAll('#', '\\#').replace(TOKEN, translate)}` : token;
  }

  const flags = [has('i', 'IGNORECASE') && 'i', has('m', 'MULTILINE') && 'm', has('s', 'DOTALL') && 's'];
  return { source: pattern.replace(TOKEN, translate), flags: flags.filter(Boolean).join('') };
}
