import type { SyntaxNode } from '../../../ecosystems/syntax/node.ts';
import type { Program } from '../code/program.ts';
import type { Trail } from '../flow/trail.ts';
import { briefly, type FlowStep, type Span, spanOf } from '../survey-record.ts';

const LONGEST_CALL = 60;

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
