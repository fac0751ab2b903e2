import type { LensReport } from '../../record/draft.ts';
import { ChangedSource } from '../changed-source.ts';
import type { ChangeUnderReview, StaticLens } from '../lens.ts';
import { elisions } from './elisions.ts';
import { emptiedFunctions, stubs } from './empty-functions.ts';
import { lostNames } from './lost-names.ts';
import { swallowedErrors } from './swallowed-errors.ts';
import { unparsable } from './unparsable.ts';
import { unprovidedImports } from './unprovided-imports.ts';

async function review(change: ChangeUnderReview): Promise<LensReport> {
  const texts = change.diffs.filter(({ binary, newMode }) => !binary && newMode !== '120000');
  const report: LensReport = { findings: [], inspected: texts.map(({ path }) => path), gaps: [] };
  for (const diff of texts) {
    change.signal.throwIfAborted();
    report.findings.push(...(await unparsable(diff, change)), ...(await elisions(diff, change)));
  }
  const cutShort = new Set(report.findings.map(({ path }) => path));
  for (const source of await ChangedSource.allOf(change)) {
    // One cause is enough for a file.
    if (!cutShort.has(source.file.path))
      report.findings.push(...swallowedErrors(source), ...stubs(source), ...emptiedFunctions(source));
  }
  report.findings.push(...(await lostNames(change)), ...(await unprovidedImports(change)));
  return report;
}

/** Finds what a change breaks or leaves undone where no test looks. */
export const breakageLens: StaticLens = { id: 'breakage', review };
