import type { SyntaxNode } from '../../ecosystems/syntax/node.ts';
import { JAVASCRIPT } from './code/javascript.ts';
import { routeOf } from './code/names.ts';
import { Program } from './code/program.ts';
import { PYTHON } from './code/python.ts';
import { Tracer } from './flow/tracer.ts';
import { findAuthorization } from './rules/authorization.ts';
import { findExposures } from './rules/exposures.ts';
import { findFaults, findGenerators } from './rules/faults.ts';
import { findPatterns } from './rules/patterns.ts';
import { findProtections } from './rules/protections.ts';
import type { Survey } from './survey-record.ts';

function routeAround(program: Program, node: SyntaxNode | undefined): string | undefined {
  return node && (routeOf(program, node) ?? routeAround(program, node.closest('call_expression')));
}

function unitsOf({ program, names }: Tracer): Survey['units'] {
  const units: Survey['units'] = new Map([['', { start: 1, end: program.root.endLine, calls: new Set() }]]);
  for (const node of [...program.functions, ...program.calls.map((call) => call.node)]) {
    const unit = names.unitOf(node);
    if (!units.has(unit))
      units.set(unit, { start: node.line, end: node.endLine, calls: new Set(), route: routeAround(program, node) });
  }
  for (const fn of program.functions) {
    for (const { node } of names.callsTo(fn)) units.get(names.unitOf(node))?.calls.add(names.unitOf(fn));
  }
  return units;
}

/** The sinks, sanitizers and faults of one JavaScript, TypeScript or Python file. It needs no change to compare with. */
export function survey(root: SyntaxNode): Survey {
  const tracer = new Tracer(new Program(root, root.type === 'module' ? PYTHON : JAVASCRIPT));
  return {
    exposures: findExposures(tracer),
    faults: findFaults(tracer),
    generators: findGenerators(tracer),
    patterns: findPatterns(tracer),
    protections: [...findProtections(tracer), ...findAuthorization(tracer)],
    units: unitsOf(tracer),
  };
}
