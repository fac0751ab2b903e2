import type { CodeSyntax } from './code.ts';
import type { Dialect } from './dialect.ts';
import type { OwnImports } from './imports.ts';
import type { ModuleSyntax } from './modules.ts';
import type { SyntaxNode } from './node.ts';
import type { RepoPath } from '../../record/path.ts';

/** The name of a grammar in the `grammars` folder of the built product. */
export type Language = string;

export interface SyntaxFault {
  line: number;
  reason: string;
}

export type SyntaxCheck = (
  syntax: { root: SyntaxNode; errors: SyntaxNode[] },
  text: string,
  path: RepoPath,
) => Promise<SyntaxFault | undefined> | SyntaxFault | undefined;

export interface Grammar {
  language: Language;
  endings: RegExp;
  /** Matches the `#!` line of a script in it. */
  interpreter?: RegExp;
  /** Another grammar to try on a file that this one cannot read. */
  fallback?: Language;
  dialect: Dialect;
  imports: OwnImports;
  code: CodeSyntax;
  /** Unset where a compiler checks the imports. */
  modules?: ModuleSyntax;
  /** Where the grammar and the language disagree on what parses. */
  syntaxError?: SyntaxCheck;
}
