import { createHash } from 'node:crypto';
import { remembered } from '../../../base/remembered.ts';
import type { SyntaxNode } from '../../../ecosystems/syntax/node.ts';
import { routeOf } from '../code/names.ts';
import type { Program } from '../code/program.ts';
import type { Trail } from '../flow/trail.ts';
import { briefly, type FlowStep, type Span, spanOf } from '../survey-record.ts';

const LONGEST_CALL = 60;
const NORMALIZED = new WeakMap<SyntaxNode, string>();

/** The lines of a node, without the body of a callback that it is given: those are no part of a flow through it. */
export function ownSpanOf(program: Program, node: SyntaxNode): Span {
  const { start, end } = spanOf(node);
  const shape = start < end ? program.shape(node) : undefined;
  const callback = shape?.kind === 'call' && shape.args.find((one) => program.shape(one).kind === 'function');
  return { start, end: callback ? Math.min(end, callback.line) : end };
}

/** An expression as its author would have written it on one line. A call that is too long loses its arguments. */
function quote(program: Program, node: SyntaxNode): string {
  const joined = ({ text }: SyntaxNode) =>
    text
      .slice(0, 400)
      .replace(/\s+/g, ' ')
      .replace(/(?<=[([]) |,? (?=[)\]]|\??\.\w)/g, '');
  const text = node.line === node.endLine ? node.text : joined(node);
  const shape = program.shape(node);
  return briefly(shape.kind === 'call' && text.length > LONGEST_CALL ? `${joined(shape.callee)}(…)` : text);
}

/** A trail without its syntax nodes. */
export function flowStepsOf(program: Program, trail: Trail): FlowStep[] {
  return trail.map(({ how, node, name }) => ({
    ...ownSpanOf(program, node),
    how,
    name,
    code: how === 'read' ? quote(program, node) : undefined,
  }));
}

/** The function that a node is in, with its route's middleware or decorators. At the top level, the node alone. */
function surroundingsOf(program: Program, node: SyntaxNode): SyntaxNode {
  let found = node;
  for (let fn = program.functionOf(node); fn !== program.root; fn = program.functionOf(fn.parent!)) {
    const route = fn.parent!.type === 'arguments' && routeOf(program, fn.parent!.parent!) && fn.parent!.parent!;
    if (route) return route;
    found = fn.parent!.type === 'decorated_definition' ? fn.parent! : fn;
    // A callback is guarded by the function that it is written in.
    if (fn.parent!.type !== 'arguments') break;
  }
  return found;
}

/** Changes with any check, escape or statement in the functions that a flow passes, and not with layout or comments. */
export function digestOfFlow(program: Program, sink: SyntaxNode, trail: Trail): string {
  const parts = new Set([sink, ...trail.map(({ node }) => node)].map((node) => surroundingsOf(program, node)));
  const hash = createHash('sha256');
  for (const part of parts) hash.update(remembered(NORMALIZED, part, () => part.normalized));
  return hash.digest('hex').slice(0, 16);
}
