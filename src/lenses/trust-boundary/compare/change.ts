import { groupBy } from '../../../base/group-by.ts';
import type { LensReport } from '../../../record/draft.ts';
import { worstFirst } from '../../worst-first.ts';
import { compareExposures, type FlowFinding } from './exposures.ts';
import { compareFaults } from './faults.ts';
import type { ComparedFile } from './file.ts';
import { comparePatterns } from './patterns.ts';
import { compareProtections } from './protections.ts';

/** Of the findings of one rule on one line, the worst. */
function distinct(findings: FlowFinding[]): FlowFinding[] {
  const groups = groupBy(findings, ({ rule, path, line }) => `${rule} ${line} ${path}`);
  return [...groups.values()].map((group) => group.toSorted(worstFirst)[0]!);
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
