import type { SyntaxNode } from '../../../ecosystems/syntax/node.ts';
import { type Bound, chained, type Dialect, present, type Shape, type Statement, unescape } from './dialect.ts';

const FUNCTIONS = [
  'function_declaration',
  'function_expression',
  'generator_function',
  'generator_function_declaration',
  'arrow_function',
  'method_definition',
];
const BLOCKS = ['statement_block', 'for_statement', 'switch_body', 'program'];
const AROUND_FIRST = new Set([
  'parenthesized_expression',
  'await_expression',
  'as_expression',
  'satisfies_expression',
  'non_null_expression',
  'spread_element',
  'jsx_expression',
  'template_substitution',
  'computed_property_name',
]);
const AROUND_LAST = new Set(['sequence_expression', 'type_assertion', 'assignment_expression']);

function unwrap(node: SyntaxNode): SyntaxNode {
  const inner = AROUND_FIRST.has(node.type) ? node.children[0] : AROUND_LAST.has(node.type) && node.children.at(-1);
  return inner ? unwrap(inner) : node;
}

function keyName(key: SyntaxNode | undefined): string | undefined {
  if (key?.type === 'computed_property_name') return undefined;
  return key?.type === 'string' ? key.text.slice(1, -1) : key?.text;
}

function callShape(node: SyntaxNode): Shape {
  const target = node.field('function') ?? node.field('constructor');
  if (!target) return { kind: 'other' };
  const callee = unwrap(target);
  const list = node.field('arguments');
  const args = list?.type === 'template_string' ? [list] : [...(list?.children ?? [])];
  const named = callee.type === 'call_expression' ? undefined : shape(callee);
  const method = named?.kind === 'member' ? named.property : named?.kind === 'name' ? named.name : '';
  const receiver = named?.kind === 'member' ? named.object : undefined;
  return { kind: 'call', node, callee, method, receiver, args, keywords: new Map() };
}

function binaryShape(node: SyntaxNode): Shape {
  const operator = node.field('operator')?.type ?? '';
  if (operator === '+') return { kind: 'concat', parts: chained(node, '+') };
  if (operator === '||' || operator === '??') return { kind: 'choice', options: chained(node, operator) };
  if (operator === '&&') return { kind: 'choice', options: node.children.slice(-1) };
  return { kind: 'operation', operator, operands: [...node.children] };
}

function shape(node: SyntaxNode): Shape {
  switch (node.type) {
    case 'string':
      return { kind: 'text', value: unescape(node.text.slice(1, -1), 'drop') };
    case 'template_string': {
      const raw = node.parent?.field('function')?.text === 'String.raw';
      const parts = node.children.map((part) => {
        if (part.type === 'template_substitution') return part;
        return raw ? part.text : unescape(part.text, 'drop');
      });
      const plain = parts.every((part) => typeof part === 'string');
      return plain ? { kind: 'text', value: parts.join('') } : { kind: 'concat', parts };
    }
    case 'number':
    case 'true':
    case 'false':
    case 'null':
      return { kind: 'literal', value: node.text };
    case 'undefined':
      return { kind: 'literal', value: 'null' };
    case 'regex':
      return { kind: 'regex', source: node.field('pattern')?.text ?? '', flags: node.field('flags')?.text ?? '' };
    case 'identifier':
    case 'shorthand_property_identifier':
    case 'this':
    case 'import':
      return { kind: 'name', name: node.text };
    case 'member_expression':
      return { kind: 'member', object: node.children[0]!, property: node.field('property')?.text ?? '' };
    case 'subscript_expression': {
      const [object, key] = [node.children[0]!, node.children.at(-1)!];
      return key.type === 'string'
        ? { kind: 'member', object, property: keyName(key)! }
        : { kind: 'index', object, key };
    }
    case 'call_expression':
    case 'new_expression':
      return callShape(node);
    case 'binary_expression':
      return binaryShape(node);
    case 'unary_expression':
    case 'update_expression':
      return { kind: 'operation', operator: node.field('operator')?.type ?? '', operands: [...node.children] };
    case 'ternary_expression':
      return { kind: 'choice', options: node.children.slice(1) };
    case 'array':
      return { kind: 'list', items: [...node.children] };
    case 'object':
      return {
        kind: 'record',
        entries: node.children.map((entry) => ({
          name: entry.type === 'shorthand_property_identifier' ? entry.text : keyName(entry.field('key')),
          value: entry.field('value') ?? entry,
        })),
      };
    default: {
      if (!FUNCTIONS.includes(node.type)) return { kind: 'other' };
      const parameters = [...(node.field('parameters')?.children ?? present(node.field('parameter')))];
      return { kind: 'function', parameters, body: node.field('body') };
    }
  }
}

function importOf(node: SyntaxNode): Statement {
  const from = keyName(node.field('source') ?? node.findAll('string')[0]) ?? '';
  const names = node.findAll('identifier').flatMap((name) => {
    const specifier = name.parent?.type === 'import_specifier' ? name.parent : undefined;
    if (!specifier) return [{ local: name.text, path: from }];
    return name === specifier.children.at(-1)
      ? [{ local: name.text, path: `${from}.${specifier.children[0]!.text}` }]
      : [];
  });
  return { kind: 'import', names };
}

function statement(node: SyntaxNode): Statement | undefined {
  const first = node.children[0];
  if (!first) return undefined;
  switch (node.type) {
    case 'variable_declarator': {
      const hoisted = node.parent?.type === 'variable_declaration';
      const scope = hoisted ? node.closest(...FUNCTIONS, 'program') : node.closest(...BLOCKS);
      return { kind: 'assign', target: first, value: node.field('value'), scope };
    }
    case 'function_declaration':
    case 'generator_function_declaration':
      return { kind: 'assign', target: first, value: node, scope: node.closest(...FUNCTIONS, 'program') };
    case 'assignment_expression':
      return { kind: 'assign', target: first, value: node.field('right') };
    case 'augmented_assignment_expression':
      return { kind: 'assign', target: first, value: node.field('right'), appends: true };
    case 'for_in_statement': {
      const each = node.field('operator')?.type === 'in' ? 'key' : 'item';
      return { kind: 'assign', target: first, value: node.field('right'), each, scope: node.field('kind') && node };
    }
    case 'import_statement':
      return importOf(node);
    case 'if_statement':
    case 'switch_statement':
    case 'ternary_expression':
      return { kind: 'branch', test: first, governs: node };
    case 'binary_expression':
      return node.parent?.type === 'expression_statement' ? { kind: 'branch', test: first, governs: node } : undefined;
    case 'return_statement':
      return { kind: 'return', value: first };
    case 'pair':
    case 'jsx_attribute':
    case 'field_definition':
    case 'public_field_definition':
      return { kind: 'setting', name: keyName(node.field('name') ?? first) ?? '', value: node.children.at(-1)! };
    default:
      return undefined;
  }
}

function bound(pattern: SyntaxNode, path: string[] = []): Bound[] {
  switch (pattern.type) {
    case 'identifier':
      return [{ name: pattern.text, path }];
    case 'shorthand_property_identifier_pattern':
      return [{ name: pattern.text, path: [...path, pattern.text] }];
    case 'object_pattern':
      return pattern.children.flatMap((part) => bound(part, path));
    case 'array_pattern':
      return pattern.children.flatMap((part, index) => bound(part, [...path, String(index)]));
    case 'pair_pattern':
      return bound(pattern.children.at(-1)!, [...path, keyName(pattern.field('key')) ?? '']);
    case 'assignment_pattern':
    case 'object_assignment_pattern':
    case 'rest_pattern':
    case 'required_parameter':
    case 'optional_parameter':
      return present(pattern.field('pattern') ?? pattern.children[0]).flatMap((inner) => bound(inner, path));
    default:
      return [];
  }
}

export const JAVASCRIPT: Dialect = {
  id: 'javascript',
  functionTypes: FUNCTIONS,
  activeTypes: new Set(['call_expression', 'new_expression', 'binary_expression', 'template_string', 'regex']),
  unwrap,
  shape,
  statement,
  bound: (pattern) => bound(pattern),
  isPublic(fn) {
    const holder = fn.parent?.type === 'variable_declarator' ? fn.parent.parent : fn;
    const declared = holder !== fn || fn.type.endsWith('declaration');
    return !declared || holder?.parent?.type === 'export_statement';
  },
};
