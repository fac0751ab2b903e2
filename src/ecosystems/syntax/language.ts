import type { RepoPath } from '../../record/path.ts';
import { ECOSYSTEMS } from '../ecosystems.ts';
import type { Language, Grammar } from './grammar.ts';

export const GRAMMARS: readonly Grammar[] = ECOSYSTEMS.flatMap(({ grammars = [] }) => grammars);

/** By the file's ending, or else by the `#!` line of its text. */
export function grammarOf(path: RepoPath, text = ''): Grammar | undefined {
  const shebang = /^\uFEFF?#!.{0,200}/.exec(text)?.[0] ?? '';
  return (
    GRAMMARS.find(({ endings }) => endings.test(path)) ?? GRAMMARS.find(({ interpreter }) => interpreter?.test(shebang))
  );
}

export function languageOf(path: RepoPath, text = ''): Language | undefined {
  return grammarOf(path, text)?.language;
}
