import type { SyntaxNode } from '../../../ecosystems/syntax/node.ts';
import type { Call } from '../code/dialect.ts';

/** One thing that happens to a tainted value, as a reader is told it. No rule looks at these. */
export interface TrailStep {
  how: 'parameter' | 'read' | 'stored' | 'built' | 'called' | 'passed' | 'callback' | 'returned';
  node: SyntaxNode;
  /** The parameter, the property that destructuring takes from `node`, or the function that is called. */
  name?: string | undefined;
}

/** Its first step is a parameter or a read. */
export type Trail = TrailStep[];

const MOST_STEPS = 40;

/** A trail that grows too long loses its middle, since both ends say more. */
export function extended(trail: Trail, ...more: TrailStep[]): Trail {
  const all = [...trail, ...more];
  return all.length > MOST_STEPS ? [...all.slice(0, MOST_STEPS / 2), ...all.slice(-MOST_STEPS / 2)] : all;
}

/** The trail after a property is read. `req.query.dir` is one read, and takes the place of the parameter `req`. */
export function withRead(trail: Trail, read: TrailStep): Trail {
  const last = trail.at(-1)!;
  const replaces = last.how === 'parameter' || (last.how === 'read' && read.node.contains(last.node));
  return extended(replaces ? trail.slice(0, -1) : trail, read);
}

/** In a chain of calls over several lines, the method's own line is the one to show. */
export function callStep(how: TrailStep['how'], { node, callee, receiver, method }: Call): TrailStep {
  return {
    how,
    node: receiver && receiver.endLine !== node.line ? callee.children.at(-1)! : node,
    name: /^[\w.$]{1,40}$/.test(callee.text) ? callee.text : method,
  };
}
