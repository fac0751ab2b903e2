import { createHash } from 'node:crypto';
import type { SyntaxNode } from '../../../ecosystems/syntax/node.ts';
import { dataOf, sanitized } from '../flow/tainted-value.ts';
import { against } from '../flow/sanitizers.ts';
import type { Tracer } from '../flow/tracer.ts';
import { type Exposure, siteOf, spanOf } from '../survey-record.ts';
import { builtSinks } from './built-text.ts';
import { callSinks } from './calls.ts';
import { keySinks } from './keys.ts';
import type { Sink } from './sink.ts';
import { digestOfFlow, flowStepsOf, ownSpanOf } from './trail.ts';

function exposuresAt(tracer: Tracer, sink: Sink): Exposure[] {
  const data = tracer.arrivals(sink.takes);
  if (data.length === 0) return [];
  const { names, program } = tracer;
  const at = siteOf(names, sink.node, sink.name);
  const code = createHash('sha256').update(sink.takes.normalized).digest('base64').slice(0, 12);
  // Many ways lead one tainted to a sink. Those that differ in nothing that is compared count once.
  const ways = data.map((tainted) => {
    const sanitizers = sanitized(tainted, sink.sanitizer ? [sink.sanitizer] : [])
      .sanitizers.map((sanitizer) => ({ node: sanitizer.node, stops: against(sink.sinkKind, sanitizer) }))
      .filter(({ stops }) => stops.length > 0);
    const severity = sink.rate(tainted);
    const identity = [tainted.origin, tainted.entry?.line, severity, ...sanitizers.map(({ stops }) => stops.join(' '))];
    return [identity.join('\n'), { tainted, sanitizers, severity }] as const;
  });
  return [...new Map(ways).values()].map(({ tainted, sanitizers, severity }): Exposure => {
    const { origin, source, derived } = tainted;
    return {
      sinkKind: sink.sinkKind,
      at,
      code,
      origin,
      isKey: tainted.part === 'key',
      source,
      derived,
      steps: tainted.steps.map(spanOf),
      trail: flowStepsOf(program, tainted.trail),
      judgedCode: () => digestOfFlow(program, sink.node, tainted.trail),
      sinkLines: ownSpanOf(program, sink.node),
      entry: tainted.entry && siteOf(names, tainted.entry),
      sanitizers: sanitizers.map(({ node, stops }) => ({ ...siteOf(names, node), stops })),
      severity,
    };
  });
}

/** Every tainted that arrives at a sink of the file, with the sanitizers on its way. */
export function findExposures(tracer: Tracer): Exposure[] {
  const sinks = [...callSinks(tracer), ...keySinks(tracer)];
  const reached = new Set<SyntaxNode>();
  for (const { takes, rate } of sinks) {
    // A sink that makes nothing of a tainted leaves it to the place where the text is built.
    for (const tainted of [...dataOf(tracer.value(takes)), ...tracer.arrivals(takes)]) {
      if (rate(tainted)) for (const step of [takes, ...tainted.steps]) reached.add(step);
    }
  }
  return [...sinks, ...builtSinks(tracer, reached)].flatMap((sink) => exposuresAt(tracer, sink));
}
