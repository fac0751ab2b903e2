import type { SyntaxNode } from '../../../ecosystems/syntax/node.ts';
import type { Variable } from '../code/program.ts';
import { IS_FIXED, type Source, sourceOf } from './sources.ts';
import { extended, type Trail, type TrailStep, withRead } from './trail.ts';

/** Where data can do harm. */
export type SinkKind = 'shell' | 'code' | 'sql' | 'html' | 'path' | 'key';

/** An escape or a check that data has passed. */
export interface Sanitizer {
  node: SyntaxNode;
  how: 'escape' | 'check';
  /** The characters and words that it keeps out, or one of the marks in `sanitizers.ts`. */
  stops: string[];
  /** Set when it helps against these sinkKinds only. */
  only?: SinkKind[] | undefined;
}

/** A value that is not constant, as it arrives somewhere. */
export interface TaintedValue {
  /** Where it starts, the same for every spelling: `req.query.name`, also for `req.query['name']`. */
  origin: string;
  root: Variable | undefined;
  source: Source;
  /** For the rules: the origin, then each assignment, concatenation and call that it has passed. */
  steps: SyntaxNode[];
  /** For the reader: its way from where the input is read. */
  trail: Trail;
  sanitizers: Sanitizer[];
  /** It is still the origin itself, so that a property of it has a longer origin. */
  whole: boolean;
  /** It has passed a function that we know nothing of, so little of it may be left. */
  derived: boolean;
  /** Its percent escapes were undone, which voids the checks that were made before. */
  decoded?: boolean | undefined;
  /** It is one of the origin's keys, or one segment of it. */
  part?: 'key' | 'segment' | undefined;
  /** The call in this file that hands it to the function where it arrives. */
  entry?: SyntaxNode | undefined;
}

/** What an expression holds: constant text and data, in order. Alternatives follow one another. */
export type Value = (string | TaintedValue)[];

/** Stands in a value for something that the program fixes and we cannot read, such as an imported constant. */
export const FIXED = '\u0001';
/** Stands for a tainted in the outline of a value. */
export const HOLE = '\u0002';

const MOST_ORIGIN = 80;
const MOST_DATA = 24;
const MOST_TEXTS = 64;
const MOST_STEPS = 12;
const MOST_SANITIZERS = 16;

export function origin(text: string, root: Variable | undefined, node: SyntaxNode, source: Source): TaintedValue {
  return {
    origin: text,
    root,
    source: sourceOf(text) ?? source,
    steps: [node],
    trail: [
      root?.writes[0]?.parameter && root.writes[0].site === node
        ? { how: 'parameter', node, name: root.name }
        : { how: 'read', node },
    ],
    sanitizers: [],
    whole: true,
    derived: false,
  };
}

/** What a property of a value holds. `read` is where the code reads it. */
export function member(value: Value, property: string, read?: TrailStep): Value {
  const data = dataOf(value).map((tainted) => {
    if (!tainted.whole || tainted.origin.length > MOST_ORIGIN) return tainted;
    const text = `${tainted.origin}.${property}`;
    if (IS_FIXED.test(text)) return FIXED;
    const source = sourceOf(text);
    // Handing a request around reads nothing from it, so a trail starts where the value becomes input.
    const trail = read && (source && !sourceOf(tainted.origin) ? [read] : withRead(tainted.trail, read));
    return { ...tainted, origin: text, source: source ?? tainted.source, trail: trail ?? tainted.trail };
  });
  return data.length > 0 ? data : value.length === 1 ? value : [FIXED];
}

/** What a path of properties holds. `from` is the expression that a pattern takes apart, where there is one. */
export function destructured(value: Value, path: string[], from?: SyntaxNode): Value {
  // A position in a list is no name that a reader could find in the code.
  const read = (name: string): TrailStep | undefined =>
    from && /\D/.test(name) ? { how: 'read', node: from, name } : undefined;
  return path.reduce((holder, name) => member(holder, name, read(name)), value);
}

export function dataOf(value: Value): TaintedValue[] {
  return value.filter((piece) => typeof piece !== 'string');
}

export function textsOf(value: Value): string[] {
  return value.filter((piece) => typeof piece === 'string');
}

export function outline(value: Value, separator = ''): string {
  return value.map((piece) => (typeof piece === 'string' ? piece : HOLE)).join(separator);
}

export function mapData(value: Value, change: (tainted: TaintedValue) => TaintedValue): Value {
  return value.map((piece) => (typeof piece === 'string' ? piece : change(piece)));
}

export function passing(value: Value, step: SyntaxNode): Value {
  return mapData(value, (tainted) => ({ ...tainted, steps: [...tainted.steps.slice(0, MOST_STEPS), step] }));
}

export function trailing(value: Value, step: TrailStep): Value {
  return mapData(value, (tainted) => ({ ...tainted, trail: extended(tainted.trail, step) }));
}

export function sanitized(tainted: TaintedValue, more: Sanitizer[]): TaintedValue {
  if (more.length === 0) return tainted;
  return { ...tainted, sanitizers: [...new Set([...tainted.sanitizers, ...more])].slice(0, MOST_SANITIZERS) };
}

/** Whether one is the other or a property of it. */
export function related(a: TaintedValue, b: TaintedValue): boolean {
  return a.root === b.root && (`${a.origin}.`.startsWith(`${b.origin}.`) || b.origin.startsWith(`${a.origin}.`));
}

/**
 * The value of something that may be any of `options`. A tainted that several of them hold is kept once, with the
 * sanitizers of all: a branch that skips an escape usually has a reason that we cannot see, such as a test of its type.
 */
export function either(options: Value[]): Value {
  if (options.length === 1) return bounded(options[0]!);
  const merged: Value = [];
  for (const option of options) {
    const earlier = merged.length;
    for (const piece of bounded(option)) {
      const at = typeof piece === 'string' ? -1 : twinOf(piece, merged, earlier);
      if (at < 0) merged.push(piece);
      else merged[at] = sanitized(merged[at] as TaintedValue, (piece as TaintedValue).sanitizers);
    }
  }
  return bounded(merged);
}

function twinOf({ root, origin: text, part }: TaintedValue, value: Value, end: number): number {
  for (let at = 0; at < end; at++) {
    const other = value[at]!;
    if (typeof other !== 'string' && other.root === root && other.origin === text && other.part === part) return at;
  }
  return -1;
}

/** Keeps values small, so that text which doubles at each step costs no more than any other. */
export function bounded(value: Value): Value {
  if (value.length <= MOST_DATA) return value;
  // Data with no sanitizer are the last to be dropped.
  const kept = new Set(
    dataOf(value)
      .toSorted((a, b) => weight(b) - weight(a))
      .slice(0, MOST_DATA),
  );
  let texts = 0;
  return value.filter((piece) => (typeof piece === 'string' ? texts++ < MOST_TEXTS : kept.delete(piece)));
}

function weight(tainted: TaintedValue): number {
  return Number(tainted.sanitizers.length === 0) * 2 + Number(tainted.source === 'remote');
}
