import { uniqBy } from 'es-toolkit';
import { groupBy } from '../../../base/group-by.ts';
import type { LensReport } from '../../../record/draft.ts';
import { nameSome } from '../../../record/text.ts';
import { worstFirst } from '../../worst-first.ts';
import { compareExposures, type FlowFinding } from './exposures.ts';
import { compareFaults } from './faults.ts';
import type { ComparedFile } from './file.ts';
import { comparePatterns } from './patterns.ts';
import { compareProtections } from './protections.ts';

const MOST_NAMED = 10;

/** The worst finding names the other inputs that are as bad. They join its identity, so a dismissal covers no later one. */
function folded(group: FlowFinding[]): FlowFinding {
  const worst = group.toSorted(worstFirst)[0]!;
  const inputs = group.flatMap(({ severity, input }) => (severity === worst.severity && input) || []);
  const others = uniqBy(inputs, ({ identity }) => identity).filter(
    ({ identity }) => identity !== worst.input?.identity,
  );
  if (worst.severity === 'low' || others.length === 0) return worst;
  const all = [worst.identity ?? worst.title, ...others.map(({ identity }) => identity).toSorted()];
  const detail = `${worst.detail} The same holds for ${nameSome(
    others.map(({ title }) => title),
    MOST_NAMED,
  )}.`;
  const judgedCode = group.flatMap((one) => (one.severity === worst.severity && one.judgedCode) || []).join();
  return { ...worst, detail, judgedCode, identity: all.join('\n') };
}

/** A fingerprint has the sink and the identity, which calls from two handlers with no name share. */
function toldApart(findings: FlowFinding[]): FlowFinding[] {
  const keyOf = ({ path, identity, citations }: FlowFinding) => JSON.stringify([path, identity, citations[0]]);
  const twins = groupBy(
    findings.filter(({ input, severity }) => input && severity !== 'low'),
    keyOf,
  );
  return findings.map((finding) => {
    const group = twins.get(keyOf(finding)) ?? [];
    const place = `${group.indexOf(finding)} of ${group.length}`;
    return group.length > 1 && group.includes(finding)
      ? { ...finding, identity: `${finding.identity} ${place}` }
      : finding;
  });
}

/** One finding for each rule and line. */
function distinct(findings: FlowFinding[]): FlowFinding[] {
  const groups = groupBy(findings, ({ rule, path, line }) => `${rule} ${line} ${path}`);
  return toldApart([...groups.values()].map(folded));
}

/** What is worse in the result than in the base. All files are compared together, so moved code is not new. */
export function compareChange(files: ComparedFile[]): { findings: FlowFinding[]; gaps: LensReport['gaps'] } {
  const patterns = comparePatterns(files);
  const findings = [
    ...compareExposures(files),
    ...compareProtections(files),
    ...patterns.findings,
    ...compareFaults(files),
  ];
  return { findings: distinct(findings), gaps: patterns.gaps };
}
