import type { DraftFinding, LensReport } from '../../record/draft.ts';
import type { ChangeUnderReview, StaticLens } from '../lens.ts';
import { reviewAddressed } from './addressed.ts';
import { reviewCi } from './ci.ts';
import { reviewContainers } from './containers.ts';
import { reviewGovernance } from './governance.ts';
import { reviewInvisible } from './invisible.ts';
import { reviewMigrations } from './migrations.ts';
import { reviewModes } from './modes.ts';
import { reviewOpaque } from './opaque.ts';
import { reviewScripts } from './scripts.ts';
import { type Subject, subjectOf, Unreadable } from './subject.ts';

const RULES: ((subject: Subject) => DraftFinding[] | Promise<DraftFinding[]>)[] = [
  reviewCi,
  reviewScripts,
  reviewContainers,
  reviewModes,
  reviewMigrations,
  reviewGovernance,
  reviewOpaque,
  reviewInvisible,
  reviewAddressed,
];

async function review(change: ChangeUnderReview): Promise<LensReport> {
  const report: LensReport = { findings: [], inspected: [], gaps: [] };
  for (const diff of change.diffs) {
    change.signal.throwIfAborted();
    const subject = subjectOf(diff, change);
    // A script can also be part of CI, and one line is then worth one finding.
    const found = new Map<string, DraftFinding>();
    let reason: string | undefined;
    for (const rule of RULES) {
      try {
        for (const finding of await rule(subject)) found.set(`${finding.title} ${finding.line}`, finding);
      } catch (error) {
        if (!(error instanceof Unreadable)) throw error;
        reason = error.message;
      }
    }
    report.findings.push(...found.values());
    if (reason) report.gaps.push({ path: diff.path, reason });
    else if (!diff.binary) report.inspected.push(diff.path);
  }
  return report;
}

export const permissionsLens: StaticLens = { id: 'permissions', review };
