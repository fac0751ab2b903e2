import type { RepoPath } from '../../record/path.ts';
import { ECOSYSTEMS } from '../ecosystems.ts';
import type { Dialect } from './dialect.ts';
import type { OwnImports } from './imports.ts';

/** The name of a grammar in the `grammars` folder of the built product. */
export type Language = string;

export interface Grammar {
  language: Language;
  endings: RegExp;
  /** Matches the `#!` line of a script in it. */
  interpreter?: RegExp;
  /** Another grammar to try on a file that this one cannot read. */
  fallback?: Language;
  dialect: Dialect;
  imports: OwnImports;
}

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
