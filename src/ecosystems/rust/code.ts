import { afterBrace, before, type CodeSyntax, firstIn, inBraces, PROBE_VARIABLE } from '../syntax/code.ts';
import type { SyntaxNode } from '../syntax/node.ts';

/** What the compiler evaluates can call nothing. */
function isConstant(node: SyntaxNode): boolean {
  const item = node.type === 'function_item' ? node : node.closest('function_item', 'const_item', 'static_item');
  const modifiers = item?.children.find(({ type }) => type === 'function_modifiers');
  return item?.type !== 'function_item' || /\bconst\b/.test(modifiers?.text ?? '');
}

export const code: CodeSyntax = {
  isInert: () => false,
  functionOf: (node) => (/^(function_item|closure_expression)$/.test(node.type) ? node : undefined),
  probeAt(node) {
    const { parent, type } = node;
    if (!parent || !node.named) return undefined;
    if (isConstant(node) || type.endsWith('_item') || type === 'use_declaration') return null;
    if (type === 'match_arm') return inBraces(node.field('value')!);
    if (parent.type === 'else_clause' && type === 'if_expression') return inBraces(node);
    if (parent.type !== 'block' || type === 'label') return undefined;
    // An attribute may compile the statement out, and would apply to the probe in its place.
    return parent.children[parent.children.indexOf(node) - 1]?.type === 'attribute_item' ? null : before(node);
  },
  probeAtEntry(definition) {
    if (isConstant(definition)) return undefined;
    const body = definition.field('body')!;
    return body.type === 'block' && body.text.startsWith('{') ? afterBrace(body) : inBraces(body);
  },
  recording(_, { name, path }) {
    // A probe is whole in itself, since an inner module does not see the file's items, and a crate may be `no_std`.
    const std = name.toLowerCase();
    const file = path === undefined ? `${std}::env::var_os("${PROBE_VARIABLE}").unwrap()` : JSON.stringify(path);
    const open = `${std}::fs::OpenOptions::new().append(true).create(true).open(${file}).unwrap()`;
    return {
      call: (probe) =>
        `{ extern crate std as ${std}; static ONCE: ${std}::sync::Once = ${std}::sync::Once::new(); ONCE.call_once(|| ${std}::io::Write::write_all(&mut ${open}, b"${probe} \\n").unwrap()); }`,
      insertions: [],
    };
  },
  emptied(definition) {
    if (definition.type !== 'function_item' || isConstant(definition)) return undefined;
    const isResult = /^[\w:]*Result\b/.test(definition.field('return_type')?.text ?? '');
    return firstIn(definition.field('body')!, ` if true { return ${isResult ? 'Ok' : ''}(Default::default()); } `);
  },
};
