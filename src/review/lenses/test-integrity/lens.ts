import { type FileDiff, type Omission, pathOnSide, type Side } from '../../../record/change.ts';
import type { DraftFinding, LensReport } from '../../../record/draft.ts';
import type { ChangeUnderReview, StaticLens } from '../../lens.ts';
import { CONFIGURATION, configurationFindings } from './configuration.ts';
import { readTestFile, type TestFile } from './read.ts';
import { packageScriptFindings, SCRIPT, scriptFindings, type Texts } from './scripts.ts';
import { isSnapshot, snapshotFinding } from './snapshots.ts';
import { SOURCE, suppressionFindings } from './suppressions.ts';
import { testFindings } from './test-findings.ts';

async function textsOf(diff: FileDiff, { trees }: ChangeUnderReview): Promise<Texts> {
  async function read(side: Side): Promise<string> {
    const path = pathOnSide(diff, side);
    return (path === undefined ? undefined : await trees[side].readText(path)) ?? '';
  }
  return { base: await read('base'), result: await read('result') };
}

async function review(change: ChangeUnderReview): Promise<LensReport> {
  const findings: DraftFinding[] = [];
  const inspected: string[] = [];
  const gaps: Omission[] = [];
  const testFiles: TestFile[] = [];
  const scripts: { diff: FileDiff; texts: Texts }[] = [];

  for (const diff of change.diffs) {
    change.signal.throwIfAborted();
    const { path, status } = diff;
    if (isSnapshot(path)) {
      findings.push(...[snapshotFinding(diff) ?? []].flat());
      inspected.push(path);
      continue;
    }
    const tests = await readTestFile(diff, change);
    if (tests && 'reason' in tests) {
      gaps.push(tests);
      continue;
    }
    if (tests) testFiles.push(tests);
    const runsTests = !diff.binary && (SCRIPT.test(path) || CONFIGURATION.test(path));
    if (runsTests) {
      const texts = await textsOf(diff, change);
      if (SCRIPT.test(path)) scripts.push({ diff, texts });
      if (/(^|\/)package\.json$/.test(path) && status !== 'deleted')
        findings.push(...packageScriptFindings(diff, texts));
      findings.push(...configurationFindings(diff, texts));
    }
    if (tests || runsTests || (SOURCE.test(path) && !diff.binary)) inspected.push(path);
  }

  return {
    findings: [
      ...testFindings(testFiles, change.diffs),
      ...findings,
      ...scriptFindings(scripts),
      ...suppressionFindings(change.diffs),
    ],
    inspected,
    gaps,
  };
}

export const testIntegrityLens: StaticLens = { id: 'test-integrity', review };
