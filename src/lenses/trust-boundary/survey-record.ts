import type { Severity } from '../../record/finding.ts';
import { shorten } from '../../record/text.ts';
import type { SyntaxNode } from '../../ecosystems/syntax/node.ts';
import type { SinkKind } from './flow/tainted-value.ts';
import type { Source } from './flow/sources.ts';
import type { TrailStep } from './flow/trail.ts';
import type { Regex } from './regex/language.ts';

/** Lines of a file, from 1 and with both ends. */
export interface Span {
  start: number;
  end: number;
}

/** A piece of code: where it is, the function or route that it belongs to, and how to mention it. */
export interface Site extends Span {
  unit: string;
  text: string;
}

/** A step of a flow, as it is shown. */
export interface FlowStep extends Span, Omit<TrailStep, 'node'> {
  /** The text of a read. */
  code: string | undefined;
}

/** One tainted that arrives at one sink, sanitized or not. */
export interface Exposure {
  sinkKind: SinkKind;
  /** Its `text` names the sink, such as `cp.exec`. */
  at: Site;
  /** The expression that the sink takes, normalized. */
  code: string;
  origin: string;
  /** The tainted is one of the origin's keys. */
  isKey: boolean;
  source: Source;
  derived: boolean;
  /** For the comparison: the origin, then what it passes. */
  steps: Span[];
  /** For the reader: its way from where the input is read. */
  trail: FlowStep[];
  /** The lines of `at`, without the body of a callback. */
  sinkLines: Span;
  /** A digest of the functions that it passes. Few exposures become findings, so it is made on request. */
  judgedCode(): string;
  /** The call through which the tainted enters the sink's function. */
  entry: Site | undefined;
  sanitizers: (Site & { stops: string[] })[];
  /** How bad it is when nothing defends it. Undefined for everyday code, where only a lost sanitizer is news. */
  severity: Severity | undefined;
}

/** Something that is wrong wherever it stands. */
export interface Fault {
  rule: 'tls-check-off' | 'escaping-off' | 'weak-randomness' | 'weak-hash';
  at: Site;
  /** The name that shows that a secret is involved. */
  secret?: string;
}

/** A source of random values. */
export interface Generator {
  at: Site;
  predictable: boolean;
}

export interface Pattern extends Regex {
  at: Site;
  /** Who chooses the text that it runs on, where the file shows it. */
  input: Source | undefined;
}

/** A sanitizer that can be recognised for what it is, without knowing where the data goes. */
export interface Protection {
  kind: 'key' | 'path' | 'scheme' | 'length' | 'characters' | 'escape' | 'authorization';
  /** The word that it refuses, the expression that it escapes, or the name of the check. */
  what: string;
  at: Site;
}

/** All that the lens keeps of one version of a file. It holds no syntax nodes, so a whole tree of them is small. */
export interface Survey {
  exposures: Exposure[];
  faults: Fault[];
  generators: Generator[];
  patterns: Pattern[];
  protections: Protection[];
  /** Each function and route, with the others of the file that it calls, and the route that it is or lies in. */
  units: Map<string, Span & { calls: Set<string>; route?: string | undefined }>;
}

const MOST_LINES = 12;
const MOST_CHARACTERS = 70;

export function spanOf(node: SyntaxNode): Span {
  return { start: node.line, end: Math.min(node.endLine, node.line + MOST_LINES - 1) };
}

export function briefly(text: string): string {
  return shorten(text.slice(0, MOST_CHARACTERS * 4).replace(/\s+/g, ' '), MOST_CHARACTERS);
}

export function siteOf(names: { unitOf(node: SyntaxNode): string }, node: SyntaxNode, text = node.text): Site {
  return { ...spanOf(node), unit: names.unitOf(node), text: briefly(text) };
}
