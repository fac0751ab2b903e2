import type { SyntaxNode } from '../../ecosystems/syntax/node.ts';
import { type ChangedSource, unwrapped } from '../changed-source.ts';
import { type Literal, literalsIn } from './literals.ts';

/** A constant that new code holds its input against. */
export interface MatchedValue extends Literal {
  /** It is compared with the input's length, and not with the input. */
  isLength: boolean;
}

const COLLECTION =
  /^(array|list|tuple|set|object|dictionary|pair|literal_(value|element)|keyed_element|composite_literal|array_(expression|initializer))$/;
const WRAPPER =
  /^(parenthesized_expression|unary_(expression|operator)|as_expression|reference_expression|expression_list)$/;
const COLLECTS = /(^|\.)(Set|Map|(frozen)?set|tuple|dict|freeze|of|asList)$/;
const PATTERN = /(^|\.)(RegExp|\w*regex\w*|(Must)?[cC]ompile)$|^re\.\w+$|^Regex::new$/;
const MATCHES =
  /(with|includes|contains|indexOf|r?find|has|Has(Pre|Suf)fix|equals\w*|eq|replace\w*|remove(pre|suf)fix|r?partition|split|maketrans)$/i;
const OPERATIONS: Record<string, (a: number, b: number) => number> = {
  '+': (a, b) => a + b,
  '-': (a, b) => a - b,
  '*': (a, b) => a * b,
  '**': (a, b) => a ** b,
  '<<': (a, b) => a * 2 ** b,
};

const calleeOf = (call: SyntaxNode) =>
  (call.field('function') ?? call.field('constructor') ?? call.field('name'))?.text ?? '';

/** A literal, or what a sum or a product of literals comes to. */
function constantOf(given: SyntaxNode): Literal | undefined {
  const node = unwrapped(given);
  if (!node.type.startsWith('binary_'))
    return /string|number|integer|int_|float|regex/.test(node.type)
      ? literalsIn(node).find((one) => one.node === node)
      : undefined;
  const [left, right] = [constantOf(node.field('left')!), constantOf(node.field('right')!)];
  const operator = node.field('operator')!.text;
  if (!left || !right) return undefined;
  if (!left.isNumber) return operator === '+' ? { node, value: left.value + right.value, isNumber: false } : undefined;
  const value = OPERATIONS[operator]?.(Number(left.value), Number(right.value));
  return value === undefined ? undefined : { node, value: String(value), isNumber: true };
}

/** The runs of plain text in a pattern. */
function wordsOf(pattern: string): string[] {
  const plain = pattern
    .replace(/\\\\/g, '\\')
    .replace(/\[(\\.|[^\]\\])*\]|\\[a-zA-Z]|\{[\d,]*\}|\(\?(P?<\w+>|[:=!a-z]+)?/g, '|');
  return plain
    .split(/(?<!\\)[|()^$*+?.]/)
    .map((part) => part.replace(/\\(.)/g, '$1'))
    .filter((part) => /\w\w/.test(part));
}

/** The constants that added code compares with, searches for, replaces or lists. */
export function matchedValues(source: ChangedSource): MatchedValue[] {
  const found: MatchedValue[] = [];
  let names: SyntaxNode[] | undefined;

  /** What a value is held against: true if that is not one node. */
  function matchOf(node: SyntaxNode, isListed = false, followsNames = true): SyntaxNode | boolean {
    const { parent, role } = node;
    if (!parent) return false;
    if (parent.type === 'pair' && role === 'value') return false;
    if (COLLECTION.test(parent.type) || WRAPPER.test(parent.type))
      return matchOf(parent, isListed || COLLECTION.test(parent.type), followsNames);
    if (/^(binary_expression|comparison_operator)$/.test(parent.type))
      return (
        parent.parts.some(({ named, type }) => !named && /^([=!]==?|(not )?in)$/.test(type)) &&
        (parent.children.find((one) => one !== node) ?? true)
      );
    if (/pattern$|^switch_label$/.test(parent.type) || (role === 'value' && parent.type.endsWith('_case'))) return true;
    if (parent.type.startsWith('argument')) {
      const callee = calleeOf(parent.parent!);
      return COLLECTS.test(callee)
        ? matchOf(parent.parent!, true, followsNames)
        : node === parent.children[0] && MATCHES.test(callee);
    }
    const isUsed =
      role === 'object'
        ? /\.(includes|has|indexOf|some|find|get|contains)$/.test(parent.text)
        : parent.type.startsWith('for_') || (parent.type.startsWith('subscript') && role === 'value');
    if (isListed && (isUsed || (role === 'object' && parent.type === 'subscript_expression'))) return true;
    const name =
      followsNames && (role === 'value' || role === 'right') && (parent.field('name') ?? parent.field('left'));
    if (!name) return false;
    names ??= source.added(/^identifier$/);
    const uses = names.filter((use) => use.text === name.text && use !== name);
    return (
      uses.map((use) => matchOf(use.role === 'attribute' ? use.parent! : use, isListed, false)).find(Boolean) ?? false
    );
  }

  source.file.root.walk((node) => {
    if (!source.touches(node) || /^(import_|raise_|throw_|decorator|type$|literal_type)/.test(node.type)) return false;
    if (!node.named || !source.isAdded(node)) return true;
    const isPattern =
      node.type === 'regex' ||
      (/string/.test(node.type) &&
        node.parent!.children[0] === node &&
        node.parent!.type.startsWith('argument') &&
        PATTERN.test(calleeOf(node.parent!.parent!)));
    if (isPattern) {
      const pattern = node.field('pattern')?.text ?? node.text.replace(/^\w*(["'`])([^]*)\1$/, '$2');
      found.push(...wordsOf(pattern).map((value) => ({ node, value, isNumber: false, isLength: false })));
      return false;
    }
    const constant = node.role === 'key' ? literalsIn(node)[0] : WRAPPER.test(node.type) ? undefined : constantOf(node);
    if (!constant) return true;
    const other = matchOf(node);
    const against = typeof other === 'boolean' ? '' : other.text;
    if (other && !/^typeof |^__name__/.test(against))
      found.push({
        ...constant,
        isLength: constant.isNumber && /\.(length|size|len\(\))(\(\))?$|^len\(/.test(against),
      });
    return false;
  });
  return found;
}
