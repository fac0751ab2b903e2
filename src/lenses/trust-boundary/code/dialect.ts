import type { SyntaxNode } from '../../../ecosystems/syntax/node.ts';

export interface Call {
  kind: 'call';
  node: SyntaxNode;
  callee: SyntaxNode;
  /** The last name of the callee: `exec` for `cp.exec(…)`. */
  method: string;
  receiver: SyntaxNode | undefined;
  args: SyntaxNode[];
  keywords: Map<string, SyntaxNode>;
}

/** What an expression is, in words that JavaScript and Python share, so that each rule is written once. */
export type Shape =
  | Call
  | { kind: 'text'; value: string }
  /** A number, or `true`, `false` or `null`. */
  | { kind: 'literal'; value: string }
  | { kind: 'regex'; source: string; flags: string }
  | { kind: 'name'; name: string }
  | { kind: 'member'; object: SyntaxNode; property: string }
  | { kind: 'index'; object: SyntaxNode; key: SyntaxNode }
  /** Text put together by `+`, a template or a format string. */
  | { kind: 'concat'; parts: (SyntaxNode | string)[] }
  | { kind: 'list'; items: SyntaxNode[] }
  | { kind: 'record'; entries: { name: string | undefined; value: SyntaxNode }[] }
  /** One of several values: a conditional, `||` or `or`. */
  | { kind: 'choice'; options: SyntaxNode[] }
  /** Arithmetic or a comparison, which gives a number or a boolean. */
  | { kind: 'operation'; operator: string; operands: SyntaxNode[] }
  | { kind: 'function'; parameters: SyntaxNode[]; body: SyntaxNode | undefined }
  | { kind: 'other' };

export interface Assignment {
  kind: 'assign';
  target: SyntaxNode;
  value: SyntaxNode | undefined;
  /** The scope in which it declares its names, if it does. */
  scope?: SyntaxNode | undefined;
  appends?: boolean;
  /** In a loop: the target takes each of the value's keys or items. */
  each?: 'key' | 'item';
}

/** What a node does to the program around it. */
export type Statement =
  | Assignment
  | { kind: 'import'; names: { local: string; path: string }[] }
  /** A test, and the node whose running depends on it. */
  | { kind: 'branch'; test: SyntaxNode; governs: SyntaxNode }
  | { kind: 'return'; value: SyntaxNode }
  /** A property, keyword argument or attribute. */
  | { kind: 'setting'; name: string; value: SyntaxNode };

/** A name that a pattern binds, and the properties or positions that lead to its value. */
export interface Bound {
  name: string;
  path: string[];
}

export interface Dialect {
  id: 'javascript' | 'python';
  functionTypes: string[];
  /** The types of the nodes that may be a call, a concatenation or a regular expression. */
  activeTypes: Set<string>;
  /** Looks through parentheses, `await`, casts and spreads. */
  unwrap(node: SyntaxNode): SyntaxNode;
  shape(node: SyntaxNode): Shape;
  statement(node: SyntaxNode): Statement | undefined;
  bound(pattern: SyntaxNode): Bound[];
  /** Whether other files can call this function although nothing in this one hands it out. */
  isPublic(fn: SyntaxNode): boolean;
}

const ESCAPES: Record<string, string> = { n: '\n', r: '\r', t: '\t', '0': '\0', '\n': '' };

/** The value of a string literal's body. Python keeps the backslash of an escape that it does not know. */
export function unescape(body: string, unknown: 'keep' | 'drop'): string {
  return body.replace(/\\(x[\da-f]{2}|u[\da-f]{4}|[^])/gi, (whole, escape: string) => {
    if (escape.length > 1) return String.fromCharCode(parseInt(escape.slice(1), 16));
    return ESCAPES[escape] ?? (unknown === 'drop' || `\\'"`.includes(escape) ? escape : whole);
  });
}

/** The operands of a chain such as `a + b + c`, from the left. */
export function chained(node: SyntaxNode, operator: string): SyntaxNode[] {
  const operands: SyntaxNode[] = [];
  let left = node;
  while (left.type === node.type && left.field('operator')?.type === operator && left.children.length === 2) {
    operands.push(left.children[1]!);
    left = left.children[0]!;
  }
  return [left, ...operands.toReversed()];
}

export function present<T>(...values: (T | undefined)[]): T[] {
  return values.filter((value) => value !== undefined);
}
