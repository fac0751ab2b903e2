import type { Severity } from '../../../record/finding.ts';
import type { SyntaxNode } from '../../../ecosystems/syntax/node.ts';
import type { SinkKind, TaintedValue, Sanitizer } from '../flow/tainted-value.ts';

/** A place where data can do harm. */
export interface Sink {
  sinkKind: SinkKind;
  node: SyntaxNode;
  /** How to mention it. */
  name: string;
  /** The expression whose data arrive there. */
  takes: SyntaxNode;
  /** A sanitizer that lies in the sink itself. */
  sanitizer?: Sanitizer | undefined;
  /** How bad it is that this tainted arrives undefended. Undefined for everyday code. */
  rate: (tainted: TaintedValue) => Severity | undefined;
}

/** What a rule makes of a call: its sinkKind, the arguments that carry it, and how to rate them. */
export type Found = [sinkKind: SinkKind, takes: (SyntaxNode | undefined)[], rate: Sink['rate']];

/** For a sink that runs what it is given. */
export function always(tainted: TaintedValue): Severity {
  if (tainted.source === 'remote') return tainted.derived ? 'medium' : 'high';
  return tainted.source === 'environment' ? 'low' : 'medium';
}

/** For a sink that takes data all day, and is a fault only when a stranger chooses it. */
export function whenRemote(tainted: TaintedValue): Severity | undefined {
  return tainted.source === 'remote' ? (tainted.derived ? 'low' : 'high') : undefined;
}

/** For text or a path that is put together, where much of what goes in is the program's own. */
export function whenInput(tainted: TaintedValue): Severity {
  return whenRemote(tainted) ?? (tainted.source === 'caller' && !tainted.derived ? 'medium' : 'low');
}
