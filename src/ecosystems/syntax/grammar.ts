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
