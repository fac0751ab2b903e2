import type { Severity } from '../../../../record/finding.ts';
import type { SyntaxNode } from '../../../../ecosystems/syntax/node.ts';
import type { Danger, Datum, Defence } from '../flow/datum.ts';

/** A place where data can do harm. */
export interface Sink {
  danger: Danger;
  node: SyntaxNode;
  /** How to mention it. */
  name: string;
  /** The expression whose data arrive there. */
  takes: SyntaxNode;
  /** A defence that lies in the sink itself. */
  defence?: Defence | undefined;
  /** How bad it is that this datum arrives undefended. Undefined for everyday code. */
  rate: (datum: Datum) => Severity | undefined;
}

/** What a rule makes of a call: its danger, the arguments that carry it, and how to rate them. */
export type Found = [danger: Danger, takes: (SyntaxNode | undefined)[], rate: Sink['rate']];

/** For a sink that runs what it is given. */
export function always(datum: Datum): Severity {
  if (datum.source === 'remote') return datum.derived ? 'medium' : 'high';
  return datum.source === 'environment' ? 'low' : 'medium';
}

/** For a sink that takes data all day, and is a fault only when a stranger chooses it. */
export function whenRemote(datum: Datum): Severity | undefined {
  return datum.source === 'remote' ? (datum.derived ? 'low' : 'high') : undefined;
}

/** For text or a path that is put together, where much of what goes in is the program's own. */
export function whenInput(datum: Datum): Severity {
  return whenRemote(datum) ?? (datum.source === 'caller' && !datum.derived ? 'medium' : 'low');
}
