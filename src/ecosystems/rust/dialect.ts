import type { SyntaxNode } from '../syntax/node.ts';
import { claimOf, matcherClaim, type Operand, STRENGTH, throwing } from '../syntax/assertion.ts';
import type { Dialect } from '../syntax/dialect.ts';

/** The arguments of a macro: its tokens, split at the commas. */
function argumentsOf(tokens: SyntaxNode | undefined): Operand[] {
  const operands: SyntaxNode[][] = [[]];
  for (const token of tokens?.parts.slice(1, -1) ?? []) {
    if (token.type === ',') operands.push([]);
    else if (!token.isComment) operands.at(-1)!.push(token);
  }
  return operands;
}

const attributeText = (node: SyntaxNode) => (node.type === 'attribute_item' ? node.text.replace(/\s/g, '') : '');
const TEST = /^#\[(\w+::)*(test|rstest|test_case|quickcheck|wasm_bindgen_test)\b/;

export const rust: Dialect = {
  inlineTests: /#\[(\w+::)*(test|rstest|cfg\(test)/,
  mayHoldTests: () => true,
  scope(node, attributes) {
    if (node.type !== 'function_item' && node.type !== 'mod_item') return undefined;
    const [name, body] = [node.field('name')?.text, node.field('body')];
    if (!name || !body) return undefined;
    if (node.type === 'mod_item') return { kind: 'suite', name, body };
    return attributes.some((attribute) => TEST.test(attributeText(attribute)))
      ? { kind: 'test', name, body }
      : undefined;
  },
  mark(node) {
    const text = attributeText(node);
    if (/^#\[(ignore\b|should_panic\b|cfg\((any\(\)|false|FALSE)\))/.test(text)) return 'skip';
    return /^#\[(cfg_attr\(.*,ignore\b|cfg\((?!test\)))/.test(text) ? 'conditional' : undefined;
  },
  claims(node) {
    const text = attributeText(node);
    if (text.startsWith('#[should_panic')) return throwing(node.findAll('string_literal').map((message) => [message]));
    if (/^#\[(case|test_case)\b/.test(text)) {
      const [first = [], ...rest] = argumentsOf(node.findAll('token_tree')[0]);
      return claimOf('row', first.map((token) => token.text).join(' '), rest.flat(), STRENGTH.exact);
    }
    const name = node.type === 'macro_invocation' ? node.field('macro')?.text.replace(/.*::|^prop_/, '') : undefined;
    return name?.startsWith('assert') ? matcherClaim(name, argumentsOf(node.children.at(-1))) : undefined;
  },
};
