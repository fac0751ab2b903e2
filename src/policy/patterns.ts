import ignore from 'ignore';
import { Failure } from '../record/failure.ts';
import { displayPath, type RepoPath } from '../record/path.ts';

/** macOS stores accents decomposed, and a wildcard of the `ignore` package stops at a line break. */
function comparable(text: string): string {
  return text.normalize('NFC').replace(/[\n\r\u2028\u2029]/g, '\ufffd');
}

/** People write `./src` for what gitignore spells `/src`, and `.` for everything. */
function anchored(pattern: string): string {
  return /^\.?\/?$/.test(pattern) ? '*' : pattern.replace(/^\.\//, '/');
}

/**
 * Matches paths by gitignore rules from the repository root, without negation. A pattern that forbids something
 * should match `anyCase`, since on macOS and Windows `.ENV` opens `.env`.
 */
export function matcher(patterns: readonly string[], { anyCase = false } = {}): (path: RepoPath) => boolean {
  const rules = ignore({ ignoreCase: anyCase, allowRelativePaths: true }).add(
    patterns.filter((pattern) => pattern !== '' && !pattern.startsWith('!')).map((one) => comparable(anchored(one))),
  );
  return (path) => path !== '' && rules.ignores(comparable(path));
}

/** A sentence, if the pattern matches none of the files only because of its case. */
export function caseMistake(pattern: string, files: RepoPath[]): string | undefined {
  const meant = files.some(matcher([pattern])) ? undefined : files.find(matcher([pattern], { anyCase: true }));
  return (
    meant &&
    `The scope "${pattern}" matches no file, since case counts. It would match ${displayPath(meant)} in that spelling.`
  );
}

const MOST_GLOBSTARS = 4;

/** Each `**` multiplies the time that a deep path takes, and ten of them take minutes. */
export function isTractable(pattern: string): boolean {
  return pattern.split('**').length <= MOST_GLOBSTARS + 1;
}

/** Each is a pattern that gitignore rules accept and that would not match what its writer means. */
const MISTAKES: [RegExp, string][] = [
  [/^\s*$/, 'is empty. Remove it'],
  [/^!/, 'is a negation, which is not supported. List only what should match'],
  [/^#/, 'would be read as a comment. Write \\# for a name that starts with #'],
  [/\p{Cc}/u, 'holds a control character, perhaps from a backslash. Use / on every platform'],
  [/^\s|(?<!\\)\s$/, 'begins or ends with a space. Remove it'],
  [/^[A-Za-z]:[\\/]|^~\//, 'is an absolute path. Write it from the repository root'],
  [/\\[\w.]|\\\*\*|\\$/, 'separates folders with a backslash. Use / on every platform'],
  [/(^|\/)\.\.(\/|$)/, 'contains "..". Write it from the repository root'],
  [/\/\/|\/\.(\/|$)/, 'has an empty or "." folder name. Remove it'],
  [/(?<!\\)\{[^{}]*,[^{}]*\}/, 'uses {a,b}, which gitignore rules do not expand. Write one pattern for each choice'],
];

/** What is wrong with a pattern and what to do, as a sentence without its full stop. */
export function patternMistake(pattern: string): string | undefined {
  const advice = isTractable(pattern)
    ? MISTAKES.find(([shape]) => shape.test(pattern))?.[1]
    : `has more than ${MOST_GLOBSTARS} of **. Simplify it`;
  return advice && `The pattern ${JSON.stringify(pattern)} ${advice}`;
}

export function checkPatterns(patterns: readonly string[], where: string): void {
  for (const pattern of patterns) {
    const mistake = patternMistake(pattern);
    if (mistake) throw new Failure('usage', 'bad-pattern', `${where}: ${mistake}.`);
  }
}
