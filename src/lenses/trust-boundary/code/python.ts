import type { SyntaxNode } from '../../../ecosystems/syntax/node.ts';
import { type Bound, chained, type Dialect, present, type Shape, type Statement, unescape } from './dialect.ts';

const FUNCTIONS = ['function_definition', 'lambda'];
const WRAPPERS = new Set(['parenthesized_expression', 'await', 'list_splat', 'dictionary_splat', 'interpolation']);
const LITERALS: Record<string, string> = { true: 'true', false: 'false', none: 'null' };

function unwrap(node: SyntaxNode): SyntaxNode {
  const passesOn = node.type === 'named_expression' || node.type === 'assignment';
  const inner = WRAPPERS.has(node.type) ? node.children[0] : passesOn && node.children.at(-1);
  return inner ? unwrap(inner) : node;
}

function stringShape(node: SyntaxNode): Shape {
  const parts = (node.type === 'string' ? [node] : node.children).flatMap((string) => {
    const raw = /r/i.test(string.children[0]?.text ?? '');
    return string.children.slice(1, -1).map((part) => {
      if (part.type === 'interpolation') return part;
      return raw ? part.text : unescape(part.text, 'keep');
    });
  });
  const plain = parts.every((part) => typeof part === 'string');
  return plain ? { kind: 'text', value: parts.join('') } : { kind: 'concat', parts };
}

function callShape(node: SyntaxNode): Shape {
  const callee = unwrap(node.children[0]!);
  const list = node.field('arguments');
  const all = list?.type === 'argument_list' ? list.children : present(list);
  const keywords = all.filter((argument) => argument.type === 'keyword_argument');
  return {
    kind: 'call',
    node,
    callee,
    method: callee.type === 'identifier' ? callee.text : (callee.field('attribute')?.text ?? ''),
    receiver: callee.type === 'attribute' ? callee.children[0] : undefined,
    args: all.filter((argument) => argument.type !== 'keyword_argument'),
    keywords: new Map(keywords.map((keyword) => [keyword.children[0]!.text, keyword.children.at(-1)!])),
  };
}

/** `template % values`, with each value where its placeholder stands. One that `%d` takes is a number. */
function percentShape(left: SyntaxNode, right: SyntaxNode): Shape {
  const [template, given] = [shape(unwrap(left)), shape(unwrap(right))];
  const values = given.kind === 'list' ? [...given.items] : [right];
  if (template.kind !== 'text' || template.value.includes('%(')) return { kind: 'concat', parts: [left, ...values] };
  const parts = template.value.split(/(%[-+#.\d]*[a-z%])/i).map((piece, index) => {
    if (index % 2 === 0 || piece === '%%') return piece;
    const value = values.shift();
    return value && /[sra]$/.test(piece) ? value : '0';
  });
  return { kind: 'concat', parts };
}

function binaryShape(node: SyntaxNode): Shape {
  const operator = node.field('operator')?.type ?? '';
  if (operator === '+') return { kind: 'concat', parts: chained(node, '+') };
  if (operator === '%') return percentShape(node.children[0]!, node.children.at(-1)!);
  // Division of paths joins them, and division of numbers reaches no sink.
  if (operator === '/')
    return {
      kind: 'concat',
      parts: chained(node, '/')
        .flatMap((part) => ['/', part])
        .slice(1),
    };
  return { kind: 'operation', operator, operands: [...node.children] };
}

function shape(node: SyntaxNode): Shape {
  switch (node.type) {
    case 'string':
    case 'concatenated_string':
      return stringShape(node);
    case 'integer':
    case 'float':
    case 'true':
    case 'false':
    case 'none':
      return { kind: 'literal', value: LITERALS[node.type] ?? node.text };
    case 'identifier':
      return { kind: 'name', name: node.text };
    case 'attribute':
      return { kind: 'member', object: node.children[0]!, property: node.children.at(-1)!.text };
    case 'subscript': {
      const [object, key] = [node.children[0]!, node.children.at(-1)!];
      const name = shape(key);
      return name.kind === 'text' ? { kind: 'member', object, property: name.value } : { kind: 'index', object, key };
    }
    case 'call':
      return callShape(node);
    case 'binary_operator':
      return binaryShape(node);
    case 'comparison_operator':
    case 'not_operator':
    case 'unary_operator':
      return {
        kind: 'operation',
        operator: node.parts.find((part) => !part.named)?.type ?? '',
        operands: [...node.children],
      };
    case 'boolean_operator':
      return { kind: 'choice', options: node.children.slice(node.field('operator')?.type === 'and' ? 1 : 0) };
    case 'conditional_expression':
      return { kind: 'choice', options: present(node.children[0], node.children[2]) };
    case 'list':
    case 'tuple':
    case 'set':
    case 'expression_list':
      return { kind: 'list', items: [...node.children] };
    case 'list_comprehension':
    case 'set_comprehension':
    case 'generator_expression':
      return { kind: 'list', items: node.children.slice(0, 1) };
    case 'dictionary_comprehension':
      return { kind: 'list', items: present(node.children[0]?.field('value')) };
    case 'dictionary':
      return {
        kind: 'record',
        entries: node.children.map((entry) => ({ name: keyName(entry), value: entry.field('value') ?? entry })),
      };
    case 'function_definition':
    case 'lambda': {
      const all = node.field('parameters')?.children ?? [];
      const parameters = all.filter((parameter) => !/^(?:self|cls|[*/])$/.test(parameter.text));
      return { kind: 'function', parameters, body: node.field('body') };
    }
    default:
      return { kind: 'other' };
  }
}

function keyName(pair: SyntaxNode): string | undefined {
  const [key] = present(pair.field('key')).map(shape);
  return key?.kind === 'text' ? key.value : undefined;
}

function importOf(node: SyntaxNode): Statement {
  const from = node.field('module_name')?.text;
  const names = node.fields('name').map((name) => {
    const alias = name.field('alias')?.text;
    const imported = alias ? name.children[0]!.text : name.text.split('.')[0]!;
    return { local: alias ?? imported, path: from ? `${from}.${imported}` : imported };
  });
  return { kind: 'import', names };
}

function statement(node: SyntaxNode): Statement | undefined {
  const [first, last] = [node.children[0], node.children.at(-1)];
  if (!first || !last) return undefined;
  const scope = () => node.closest(...FUNCTIONS, 'class_definition', 'module');
  switch (node.type) {
    case 'assignment':
    case 'named_expression':
      return { kind: 'assign', target: first, value: node.field('right') ?? node.field('value'), scope: scope() };
    case 'augmented_assignment':
      return { kind: 'assign', target: first, value: last, appends: true };
    case 'function_definition':
      return scope()?.type === 'class_definition'
        ? undefined
        : { kind: 'assign', target: first, value: node, scope: scope() };
    case 'for_statement':
      return { kind: 'assign', target: first, value: node.field('right'), each: 'item', scope: scope() };
    case 'for_in_clause':
      return { kind: 'assign', target: first, value: node.field('right'), each: 'item', scope: node.parent };
    case 'as_pattern':
      return { kind: 'assign', target: last.children[0] ?? last, value: first, scope: scope() };
    case 'import_statement':
    case 'import_from_statement':
      return importOf(node);
    case 'if_statement':
    case 'elif_clause':
    case 'assert_statement':
      return { kind: 'branch', test: first, governs: node };
    case 'if_clause':
      return { kind: 'branch', test: first, governs: node.parent! };
    case 'conditional_expression':
      return { kind: 'branch', test: node.children[1] ?? first, governs: node };
    case 'return_statement':
      return { kind: 'return', value: first };
    case 'keyword_argument':
      return { kind: 'setting', name: first.text, value: last };
    case 'pair':
      return { kind: 'setting', name: keyName(node) ?? '', value: last };
    default:
      return undefined;
  }
}

function bound(pattern: SyntaxNode, path: string[] = []): Bound[] {
  if (pattern.type === 'identifier') return [{ name: pattern.text, path }];
  if (/^(?:pattern_list|tuple_pattern|list_pattern)$/.test(pattern.type)) {
    return pattern.children.flatMap((part, index) => bound(part, [...path, String(index)]));
  }
  return /_parameter$|_splat_pattern$/.test(pattern.type) && pattern.children[0]
    ? bound(pattern.children[0], path)
    : [];
}

export const PYTHON: Dialect = {
  id: 'python',
  functionTypes: FUNCTIONS,
  activeTypes: new Set(['call', 'binary_operator', 'string', 'concatenated_string']),
  unwrap,
  shape,
  statement,
  bound: (pattern) => bound(pattern),
  isPublic: (fn) => !/^_[a-z]/i.test(fn.field('name')?.text ?? '') && !fn.closest(...FUNCTIONS),
};
