import type { RepoPath } from '../../record/path.ts';
import type { Claim } from './assertion.ts';
import type { SyntaxNode } from './node.ts';

/** `skip` always keeps a test from counting. `conditional` does so on some machines. */
export type MarkKind = 'skip' | 'conditional' | 'focus';

export interface ScopeShape {
  kind: 'test' | 'suite' | 'helper' | 'file';
  name: string;
  /** Its code, without its name. */
  body: SyntaxNode;
}

/** How tests are written in one language. Each method is asked about every node. */
export interface Dialect {
  /** `attributes` are those that precede the node as its siblings. */
  scope(node: SyntaxNode, attributes: SyntaxNode[]): ScopeShape | undefined;
  mark(node: SyntaxNode): MarkKind | undefined;
  claims(node: SyntaxNode): { node: SyntaxNode; claim: Claim }[] | Claim | undefined;
  /** Matches a source file that keeps tests beside its code. */
  inlineTests?: RegExp;
  /** Whether a file among the tests is worth parsing. If unset, one that mentions a test or an assertion is. */
  mayHoldTests?: (path: RepoPath) => boolean;
}
