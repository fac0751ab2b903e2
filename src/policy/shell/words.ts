import type { CommandArgument, WordPart } from 'unbash';

/** A word as a program receives it. Of one that the shell expands, only how it `starts` is known, and it may be many. */
export type Arg = string | { starts: string };

export const UNKNOWN: Arg = { starts: '' };

export const isKnown = (arg: Arg | undefined): arg is string => typeof arg === 'string';

function fixedText(part: WordPart): string | undefined {
  return part.type === 'Literal' || part.type === 'SingleQuoted' || part.type === 'AnsiCQuoted'
    ? part.value
    : undefined;
}

/** The result of an expansion outside quotes is split into words, and so is `"$@"`. */
function splits(part: WordPart): boolean {
  if (part.type === 'DoubleQuoted')
    return part.parts.some((inner) => inner.type !== 'Literal' && inner.text.includes('@'));
  return fixedText(part) === undefined && part.type !== 'Glob' && /[$`]/.test(part.text);
}

export function argOf(word: CommandArgument): Arg {
  if (word.type === 'Assignment') {
    const value = word.value.type === 'Word' ? argOf(word.value) : UNKNOWN;
    return isKnown(value) ? `${word.name}=${value}` : { starts: `${word.name}=` };
  }
  if (!word.parts) return word.value;
  if (word.parts.some(splits)) return UNKNOWN;
  let known = '';
  for (const part of word.parts.flatMap((one): readonly WordPart[] =>
    one.type === 'DoubleQuoted' ? one.parts : [one],
  )) {
    const text = fixedText(part);
    // Bash ends a word's part at a NUL, which `$'\0'` can make.
    if (text === undefined || text.includes('\0')) return { starts: known };
    known += text;
  }
  return known;
}

/** The program that a word names wherever it lies, as a case-insensitive file system finds it. */
export function programName(word: string): string {
  return word
    .replace(/^.*[\\/]/s, '')
    .toLowerCase()
    .replace(/\.(?:exe|cmd|bat)$/, '');
}

/** `/usr/bin/ls` is `ls`. `./ls` is not: an agent can write it. */
export function withoutSystemFolder(word: string): string {
  return word.replace(/^(?:\/usr(?:\/local)?|\/opt\/homebrew)?\/s?bin\/(?=[^/]+$)/, '');
}
