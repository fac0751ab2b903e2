import { createHash } from 'node:crypto';
import type { SyntaxNode } from '../../../../ecosystems/syntax/node.ts';
import { dataOf, defended } from '../flow/datum.ts';
import { against } from '../flow/defences.ts';
import type { Tracer } from '../flow/tracer.ts';
import { type Exposure, siteOf, spanOf } from '../survey-record.ts';
import { builtSinks } from './built-text.ts';
import { callSinks } from './calls.ts';
import { keySinks } from './keys.ts';
import type { Sink } from './sink.ts';

function howOf({ program }: Tracer, step: SyntaxNode): Exposure['steps'][number]['how'] {
  const { kind } = program.shape(step);
  return kind === 'concat' ? 'built' : kind === 'call' ? 'called' : 'stored';
}

function exposuresAt(tracer: Tracer, sink: Sink): Exposure[] {
  const data = tracer.arrivals(sink.takes);
  if (data.length === 0) return [];
  const { names } = tracer;
  const at = siteOf(names, sink.node, sink.name);
  const code = createHash('sha256').update(sink.takes.normalized).digest('base64').slice(0, 12);
  // Many ways lead one datum to a sink. Those that differ in nothing that is compared count once.
  const ways = data.map((datum) => {
    const defences = defended(datum, sink.defence ? [sink.defence] : [])
      .defences.map((defence) => ({ node: defence.node, stops: against(sink.danger, defence) }))
      .filter(({ stops }) => stops.length > 0);
    const severity = sink.rate(datum);
    const identity = [datum.origin, datum.entry?.line, severity, ...defences.map(({ stops }) => stops.join(' '))];
    return [identity.join('\n'), { datum, defences, severity }] as const;
  });
  return [...new Map(ways).values()].map(({ datum, defences, severity }): Exposure => {
    const { origin, source, derived } = datum;
    return {
      danger: sink.danger,
      at,
      code,
      origin,
      isKey: datum.part === 'key',
      source,
      derived,
      steps: datum.steps.map((step) => ({ ...spanOf(step), how: howOf(tracer, step) })),
      entry: datum.entry && siteOf(names, datum.entry),
      defences: defences.map(({ node, stops }) => ({ ...siteOf(names, node), stops })),
      severity,
    };
  });
}

/** Every datum that arrives at a sink of the file, with the defences on its way. */
export function findExposures(tracer: Tracer): Exposure[] {
  const sinks = [...callSinks(tracer), ...keySinks(tracer)];
  const reached = new Set<SyntaxNode>();
  for (const { takes, rate } of sinks) {
    // A sink that makes nothing of a datum leaves it to the place where the text is built.
    for (const datum of [...dataOf(tracer.value(takes)), ...tracer.arrivals(takes)]) {
      if (rate(datum)) for (const step of [takes, ...datum.steps]) reached.add(step);
    }
  }
  return [...sinks, ...builtSinks(tracer, reached)].flatMap((sink) => exposuresAt(tracer, sink));
}
