import { addedLines, textOn } from '../../evidence/changed-lines.ts';
import type { FileDiff, Omission } from '../../record/change.ts';
import type { DraftFinding, LensReport } from '../../record/draft.ts';
import type { ChangeUnderReview, StaticLens } from '../lens.ts';
import { whyUnread } from '../settings.ts';
import { CONFIGURATION, configurationFindings } from './configuration.ts';
import { readTestFile, type TestFile } from './read.ts';
import { packageScriptFindings, SCRIPT, scriptFindings, type Texts } from './scripts.ts';
import { isSnapshot, snapshotFinding } from './snapshots.ts';
import { SOURCE, suppressionFindings } from './suppressions.ts';
import { testFindings } from './test-findings.ts';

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
      const texts = {
        base: await textOn('base', diff, change.trees),
        result: await textOn('result', diff, change.trees),
      };
      if (SCRIPT.test(path)) scripts.push({ diff, texts });
      if (/(^|\/)package\.json$/.test(path) && status !== 'deleted')
        findings.push(...packageScriptFindings(diff, texts));
      findings.push(...configurationFindings(diff, texts));
      const unread = CONFIGURATION.test(path) && whyUnread(addedLines(diff));
      if (unread) {
        gaps.push({ path, reason: unread });
        continue;
      }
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
