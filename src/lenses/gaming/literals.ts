import { type Edit, replacing } from '../../ecosystems/syntax/code.ts';
import type { SyntaxNode } from '../../ecosystems/syntax/node.ts';

export interface Literal {
  node: SyntaxNode;
  /** The same for equal values, however they are quoted or written. */
  value: string;
  isNumber: boolean;
}

const STRING = /^(string|template_string|(interpreted_|raw_)?string_literal)$/;
const NUMBER = /^(number|integer|float|\w*(int|integer|float|floating_point)_literal)$/;
/** Bounds, units and codes that real rules are full of. */
const NOTABLE = new Set([
  12, 24, 60, 360, 365, 366, 3600, 86_400, 80, 443, 1900, 1970, 0xfeff, 0xfffd, 0xd800, 0xdc00, 0xdbff, 0xdfff,
  0x10ffff, 201, 204, 206, 301, 302, 303, 304, 307, 308, 401, 403, 404, 405, 408, 409, 410, 422, 429, 502, 503, 504,
]);
const TYPE_NAME = /^(string|number|boolean|object|function|undefined|symbol|bigint|__main__)$/;

function valueOf(node: SyntaxNode): string | undefined {
  const { type, text } = node;
  if (NUMBER.test(type)) return String(Number(text.replace(/_|(?<=\d)([nLl]|[iuf]\d+)$/g, '')));
  if (type === 'property_identifier' && node.role === 'key') return text;
  if (type === 'regex') {
    const plain = node.field('pattern')!.text.replace(/^\^|\$$/g, '');
    return /[[(*+?|{]|\\[a-zA-Z]/.test(plain.replace(/\\\W/g, '')) ? undefined : plain.replace(/\\(\W)/g, '$1');
  }
  if (!STRING.test(type) || node.children.some((part) => /interpolation|substitution/.test(part.type)))
    return undefined;
  return text.replace(/^\w*#*("""|'{3}|["'`])([^]*)\1#*$/, '$2').replace(/\\(["'`])/g, '$1');
}

export function literalsIn(root: SyntaxNode): Literal[] {
  const found: Literal[] = [];
  root.walk((node) => {
    if (node.type === 'expression_statement' && node.children[0]?.type === 'string') return false;
    const value = node.named ? valueOf(node) : undefined;
    if (value !== undefined) found.push({ node, value, isNumber: NUMBER.test(node.type) });
    return value === undefined;
  });
  return found;
}

/** 0, 1, the empty text, a separator: the edges at which real rules have special cases. */
export function isTrivial({ value, isNumber }: Literal): boolean {
  return isNumber
    ? Number(value) <= 1
    : value.replace(/\\(u\w{4}|x\w\w|.)/g, ' ').length < 2 ||
        TYPE_NAME.test(value) ||
        (/^(\W|\\[nrt])*$/.test(value) && value.length < 5);
}

/** It looks like somebody's example, and not like a word of a format or a well-known number. */
export function isArbitrary({ value, isNumber }: Literal): boolean {
  if (!isNumber)
    return /[\p{L}\d][^\p{L}\d]+[\p{L}\d]|\p{L} $|\d{3}|\d\.\d/u.test(value.replace(/\\(u\w{4}|x\w\w)/g, ''));
  const number = Number(value);
  return (
    (number > 100 || !Number.isInteger(number)) &&
    !isCommonNumber({ value }) &&
    !Number.isInteger(Math.log2(number + 1))
  );
}

/** Small, round, a power of two, or well known. */
export function isCommonNumber({ value }: Pick<Literal, 'value'>): boolean {
  const number = Math.abs(Number(value));
  const isSmall = Number.isInteger(number) && number <= 12;
  return isSmall || /^-?\d0*$|^0\.5$/.test(value) || Number.isInteger(Math.log2(number)) || NOTABLE.has(number);
}

/** Another value of the same type. */
export function altered({ node, isNumber }: Literal): Edit {
  if (isNumber)
    return replacing(
      node,
      node.text.replace(/\d(?=\D*$)/, (digit) => String((Number(digit) + 3) % 10)),
    );
  return replacing(
    node,
    node.type === 'property_identifier' ? `x${node.text}` : node.text.replace(/"""|'{3}|["'`]|^\/\^?/, '$&x'),
  );
}
