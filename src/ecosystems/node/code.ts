import { afterBrace, before, type CodeSyntax, firstIn, inBraces, PROBE_VARIABLE, replacing } from '../syntax/code.ts';
import type { SyntaxNode } from '../syntax/node.ts';

const FUNCTION = /^((generator_)?function(_declaration|_expression)?|arrow_function|method_definition)$/;
const TYPE =
  /_annotation$|^(type_(arguments|parameters|alias_declaration)|interface_declaration|ambient_declaration|implements_clause|index_signature|(function|method|abstract_method)_signature)$/;
const BLOCK = /^(program|statement_block)$/;
const EXPORTS = /^(module\.exports|exports)\b/;

function isInert(node: SyntaxNode): boolean {
  const { type, parent } = node;
  if (TYPE.test(type)) return true;
  if (/^(as|satisfies|non_null)_expression$/.test(parent?.type ?? '')) return node !== parent!.children[0];
  if (type === '?') return parent!.type !== 'ternary_expression';
  if (!/^(im|ex)port_(statement|specifier)$/.test(type)) return false;
  const declared = node.field('declaration');
  return declared ? TYPE.test(declared.type) : node.parts.some((part) => part.type === 'type');
}

function functionOf(node: SyntaxNode): SyntaxNode | undefined {
  if (node.named && FUNCTION.test(node.type)) return node;
  const isSingle = /^(lexical_declaration|variable_declaration|expression_statement)$/.test(node.type);
  const inner = isSingle
    ? node.children.length === 1 && node.children[0]
    : /^(export_statement|variable_declarator|pair|(public_)?field_definition|assignment_expression)$/.test(
        node.type,
      ) &&
      (node.field('declaration') ?? node.field('value') ?? node.field('right'));
  return inner ? functionOf(inner) : undefined;
}

/** An import, an export of names, a class or a directive such as 'use strict'. */
function onlyDeclares(node: SyntaxNode): boolean {
  if (/^(import_statement|(abstract_)?class_declaration|enum_declaration|empty_statement)$/.test(node.type))
    return true;
  const [first] = node.children;
  if (node.type === 'export_statement') {
    const exported = node.field('declaration') ?? node.field('value');
    return !exported || /^(identifier|object|class)$/.test(exported.type) || onlyDeclares(exported);
  }
  if (/^(lexical|variable)_declaration$/.test(node.type))
    return node.children.every((one) => /^require\([^()]*\)[\w.]*$/.test(one.field('value')?.text ?? ''));
  if (node.type !== 'expression_statement' || !first) return false;
  const value = EXPORTS.test(first.field('left')?.text ?? '') && first.field('right');
  return first.type === 'string' || (value ? /^(identifier|object|class)$|^require\(/.test(kindOf(value)) : false);
}

const kindOf = (value: SyntaxNode) => (value.type === 'call_expression' ? value.text : value.type);

const TEST_FILE =
  '(g.__vitest_worker__&&g.__vitest_worker__.filepath)||(g.expect&&g.expect.getState&&g.expect.getState().testPath)||(p.env.NODE_TEST_CONTEXT&&p.argv[1])||""';
/** A bundler would try to resolve a plain `require`. */
const FS = '(p.getBuiltinModule?p.getBuiltinModule("fs"):module["require"]("fs"))';

export const code: CodeSyntax = {
  isInert,
  functionOf,
  probeAt(node) {
    const { type, parent, role } = node;
    if (!parent || !/_(statement|declaration)$/.test(type)) return undefined;
    if (BLOCK.test(parent.type) || (role === 'body' && parent.type.startsWith('switch_')))
      return onlyDeclares(node) ? null : before(node);
    const isBody = role === 'consequence' || role === 'body' || parent.type === 'else_clause';
    return isBody && parent.type !== 'labeled_statement' ? inBraces(node) : undefined;
  },
  probeAtEntry(definition) {
    const body = definition.field('body')!;
    if (body.type !== 'statement_block')
      return (call) => ({ start: body.start, open: `(${call}, `, end: body.end, close: '\n)' });
    const directive =
      body.children[0]?.children[0]?.type === 'string' && body.children[0].type === 'expression_statement';
    return directive ? (call) => ({ start: body.children[0]!.end, open: `\n;${call}; ` }) : afterBrace(body);
  },
  recording(root, { name, path }) {
    const file = path === undefined ? `p.env.${PROBE_VARIABLE}` : JSON.stringify(path);
    const record = `var g=globalThis,p=g.process,t=${TEST_FILE};if(${name}[n]!==t){${name}[n]=t;${FS}.appendFileSync(${file},n+" "+t+"\\n")}`;
    const first = root.parts.find(({ type }) => type !== 'hash_bang_line')!;
    return {
      call: (probe) => `${name}(${probe})`,
      insertions: [
        // Runners read their settings from a file's first comment.
        { start: first.isComment ? root.children[0]!.start : first.start, open: '/* eslint-disable */' },
        // A declaration is hoisted, also above a circular import.
        { start: root.end, open: `\n// @ts-ignore\nfunction ${name}(n){${record}}\n` },
      ],
    };
  },
  emptied(definition) {
    const body = definition.field('body')!;
    if (definition.field('name')?.text === 'constructor') return undefined;
    if (body.type !== 'statement_block') return replacing(body, '[].pop()');
    // A compiler that sees the rest as unreachable stops narrowing its types.
    return firstIn(body, '\n// @ts-ignore\nif (Math.PI) return;\n');
  },
};
