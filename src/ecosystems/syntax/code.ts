import type { SyntaxNode } from './node.ts';

/** Puts `text` in place of the source from `start` up to `end`. */
export interface Edit {
  start: number;
  end: number;
  text: string;
}

/** Puts `open` before the source from `start` up to `end`, and `close` after it. */
export interface Insertion {
  start: number;
  open: string;
  end?: number;
  close?: string;
}

/** Makes `call`, an expression, run whenever some code does. */
export type Probe = (call: string) => Insertion;

/** Where it is not at a fixed path, the file that probes write to is named by this variable. */
export const PROBE_VARIABLE = 'COUNTERSIGN_PROBES';

export interface Recorder {
  /** An identifier that no other file uses. */
  name: string;
  /** Every probe's number is below this. */
  probes: number;
  /** The file to append to. If unset, `PROBE_VARIABLE` names it. */
  path: string | undefined;
}

/** What runs in one language, and how to see that it does. */
export interface CodeSyntax {
  /** A type or a docstring: it changes nothing that runs. */
  isInert(node: SyntaxNode): boolean;
  /** The function that a node is, or does nothing but name. */
  functionOf(node: SyntaxNode): SyntaxNode | undefined;
  /** Null for an import or a declaration, whose running shows nothing. Undefined where the parent decides. */
  probeAt(node: SyntaxNode): Probe | null | undefined;
  probeAtEntry(definition: SyntaxNode): Probe | undefined;
  /**
   * A probe appends a line with its number and, where the runner tells it, the test file. One that cannot must throw:
   * then its test fails, and the line is not taken for one that never ran.
   */
  recording(root: SyntaxNode, recorder: Recorder): { call: (probe: number) => string; insertions: Insertion[] };
  /** Makes a function return at once with an empty value. Its body stays, so its imports are still in use. */
  emptied(definition: SyntaxNode): Edit | undefined;
}

export const before =
  ({ start }: SyntaxNode): Probe =>
  (call) => ({ start, open: `${call}; ` });

/** The line break ends a comment that the node may end with. */
export const inBraces =
  ({ start, end }: SyntaxNode): Probe =>
  (call) => ({ start, open: `{ ${call}; `, end, close: '\n}' });

export const afterBrace =
  ({ start }: SyntaxNode): Probe =>
  (call) => ({ start: start + 1, open: ` ${call}; ` });

export const firstIn = ({ start }: SyntaxNode, text: string): Edit => ({ start: start + 1, end: start + 1, text });

export const replacing = ({ start, end }: SyntaxNode, text: string): Edit => ({ start, end, text });

/** Edits must not overlap. Those at one place keep their order. */
export function applyEdits(text: string, edits: Edit[]): string {
  let [result, at] = ['', 0];
  for (const edit of edits.toSorted((a, b) => a.start - b.start)) {
    result += text.slice(at, edit.start) + edit.text;
    at = edit.end;
  }
  return result + text.slice(at);
}

/** At one place, what closes comes first, from the inside out. Then what opens, from the outside in. */
export function editsOf(insertions: Insertion[]): Edit[] {
  const at = (place: number, text: string) => ({ start: place, end: place, text });
  const closing = insertions.filter(({ close }) => close).toSorted((a, b) => b.start - a.start);
  const opening = insertions.toSorted((a, b) => (b.end ?? Number.MAX_VALUE) - (a.end ?? Number.MAX_VALUE));
  return [...closing.map(({ end, close }) => at(end!, close!)), ...opening.map(({ start, open }) => at(start, open))];
}
