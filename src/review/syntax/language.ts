import type { RepoPath } from '../../record/path.ts';

/** Each is the name of a grammar in the `grammars` folder of the built product. */
export type Language = 'javascript' | 'typescript' | 'tsx' | 'python' | 'go' | 'rust' | 'java';

const BY_ENDING: [RegExp, Language][] = [
  [/\.(?:[cm]?js|jsx|es6)$/i, 'javascript'],
  [/\.[cm]?ts$/i, 'typescript'],
  [/\.tsx$/i, 'tsx'],
  [/\.pyw?$/i, 'python'],
  [/\.go$/i, 'go'],
  [/\.rs$/i, 'rust'],
  [/\.java$/i, 'java'],
];

const BY_INTERPRETER: [RegExp, Language][] = [
  [/[/\s](?:ts-node|tsx|deno|bun)(?:\s|$)/, 'typescript'],
  [/[/\s](?:node|nodejs|zx)(?:\s|$)/, 'javascript'],
  [/[/\s](?:(?:python|pypy)[\d.]*|uv run)(?:\s|$)/, 'python'],
];

/** By the file's ending, or else by the `#!` line of its text. */
export function languageOf(path: RepoPath, text = ''): Language | undefined {
  const shebang = /^\uFEFF?#!.{0,200}/.exec(text)?.[0] ?? '';
  const known =
    BY_ENDING.find(([ending]) => ending.test(path)) ?? BY_INTERPRETER.find(([program]) => program.test(shebang));
  return known?.[1];
}
