import type { SyntaxNode } from '../../../ecosystems/syntax/node.ts';
import type { Call } from '../code/dialect.ts';
import type { Names } from '../code/names.ts';
import type { Program } from '../code/program.ts';
import type { Regex } from '../regex/language.ts';
import { fromPython } from '../regex/python-syntax.ts';
import { dataOf, FIXED, HOLE, outline, textsOf, type Value } from './tainted-value.ts';

/** A file, and what its expressions hold. */
export interface Reader {
  program: Program;
  names: Names;
  value(node: SyntaxNode): Value;
}

/** The constant texts that an expression may be or hold. None if it holds data as well. */
export function constantsOf(reader: Reader, node: SyntaxNode): string[] {
  const value = reader.value(node);
  return dataOf(value).length === 0 ? textsOf(value) : [];
}

/** A literal such as `true` or `0`, or a text, also behind a constant. */
export function literalOf({ program, names }: Reader, node: SyntaxNode | undefined): string | undefined {
  const shape = node && program.shape(names.definition(node));
  return shape?.kind === 'literal' || shape?.kind === 'text' ? shape.value : undefined;
}

const PYTHON_RE = /^(?:re|regex)\.(compile|match|fullmatch|search|sub|subn|split|findall|finditer)$/;

/** The pattern that an expression stands for. A part that is not constant counts as one letter. */
export function regexOf(reader: Reader, node: SyntaxNode, depth = 0): Regex | undefined {
  const shape = reader.program.shape(reader.names.definition(node));
  if (shape.kind === 'regex') return { source: shape.source, flags: shape.flags };
  if (shape.kind !== 'call' || !shape.args[0] || depth > 2) return undefined;
  const [pattern, ...rest] = shape.args;
  const python = PYTHON_RE.test(reader.names.qualified(shape.callee));
  if (!python && shape.method !== 'RegExp') return undefined;
  const inner = regexOf(reader, pattern, depth + 1);
  const source = inner?.source ?? outline(reader.value(pattern)).replaceAll(HOLE, 'x').replaceAll(FIXED, 'x');
  if (!python) return { source, flags: literalOf(reader, rest[0]) ?? inner?.flags ?? '' };
  const flags = [...rest, ...shape.keywords.values()].filter((argument) => /^(?:re|regex)\./.test(argument.text));
  return inner ?? fromPython(source, flags.map((flag) => flag.text).join('|'));
}

interface RegexUse {
  regex: Regex;
  /** Where the pattern is written. */
  node: SyntaxNode;
  subject: SyntaxNode;
  use: 'test' | 'replace' | 'split';
}

/** The pattern that a call runs and the text that it runs it on, if it does. */
export function regexUse(reader: Reader, call: Call): RegexUse | undefined {
  const { method, receiver, args } = call;
  if (
    !/^(?:test|exec|match|matchAll|fullmatch|search|replace|replaceAll|sub|subn|split|findall|finditer)$/.test(method)
  )
    return undefined;
  const use = method === 'split' ? 'split' : /^(?:replace|sub)/.test(method) ? 'replace' : 'test';
  const python = reader.program.dialect.id === 'python';
  let [pattern, subject] = method === 'test' || method === 'exec' ? [receiver, args[0]] : [args[0], receiver];
  if (python) {
    const direct = PYTHON_RE.test(reader.names.qualified(call.callee));
    [pattern, subject] = [direct ? call.node : receiver, args[Number(direct) + Number(use === 'replace')]];
  }
  // These methods of JavaScript compile a text that they are given.
  const text = !python && /^(?:match|search)/.test(method) ? literalOf(reader, pattern) : undefined;
  const found = text === undefined ? pattern && regexOf(reader, pattern) : { source: text, flags: '' };
  if (!pattern || !found || !subject) return undefined;
  const anchored = { match: `^(?:${found.source})`, fullmatch: `^(?:${found.source})$` }[method];
  const source = python && anchored ? anchored : found.source;
  const flags = python && use === 'replace' ? `${found.flags}g` : found.flags;
  return { regex: { source, flags }, node: reader.names.definition(pattern), subject, use };
}
