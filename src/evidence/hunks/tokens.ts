import type { SyntaxNode } from '../../ecosystems/syntax/node.ts';
import type { ParsedFile } from '../parsed-files.ts';

/** A node of the code, as a word that formatting does not change. */
export interface Token {
  key: string;
  node: SyntaxNode;
  isLeaf: boolean;
}

/** These only wrap what they hold, and come and go with parentheses and types. */
const WRAPPER =
  /^(parenthesized_expression|formal_parameters|(required|optional|typed|typed_default|default)_parameter|(as|satisfies|non_null)_expression)$/;
const TEXT = /string|char|rune|regex|text_block/;
const PUNCTUATION = /^[(),;:]$/;
/** Comments that the compiler reads. */
const DIRECTIVE = /^\/\/(go:|export |\s*\+build )/;

/** In source order. Depth stands in for parentheses and indentation. Types and docstrings are left out unless asked for. */
export function tokensOf({ root, grammar: { code } }: ParsedFile, { withTypes = false } = {}): Token[] {
  const tokens: Token[] = [];
  function visit(node: SyntaxNode, depth: number): void {
    const { type, named, parts } = node;
    if (node.isComment ? !DIRECTIVE.test(node.text) : !withTypes && code.isInert(node)) return;
    if (!named && PUNCTUATION.test(type) && !node.parent!.type.includes('slice')) return;
    const isText = named && TEXT.test(type) && type !== 'concatenated_string';
    if (isText || parts.length === 0) {
      const text = isText ? node.text.replace(/^(\w*)'([^]*)'$/, '$1"$2"').replaceAll('\r', '') : node.text;
      tokens.push({ key: `${depth} ${text}`, node, isLeaf: true });
      return;
    }
    const isWrapper = WRAPPER.test(type) || node === root;
    if (!isWrapper) tokens.push({ key: `${depth} ${type}`, node, isLeaf: false });
    for (const part of parts) visit(part, isWrapper ? depth : depth + 1);
  }
  if (root.parts.length > 0) visit(root, 0);
  return tokens;
}

/** The tokens on some lines. A string that spans lines is on each of them. */
export function tokensOn(tokens: Token[], start: number, lines: number): Token[] {
  return tokens.filter(({ node, isLeaf }) => node.line < start + lines && (isLeaf ? node.endLine : node.line) >= start);
}
