import { findTest } from '../../../evidence/cite/expectation.ts';
import type { Test } from '../../../evidence/observation.ts';
import type { LineSpan } from '../../../record/evidence.ts';
import type { CheckedChange } from '../../../evidence/run-checks.ts';
import type { Run } from '../../../evidence/run/run.ts';
import { type StoredTest, tailOf } from '../../../evidence/cite/test-evidence.ts';
import { isTestPath } from '../../../ecosystems/test-files.ts';
import type { DraftCitation, DraftFinding } from '../../../record/draft.ts';
import { shorten } from '../../../record/text.ts';

export type Checked = CheckedChange['checks'][number];

export const MOST_QUOTED_LINES = 8;
export const NOWHERE = { path: null, line: null };

export function logOf(id: string, lines?: LineSpan): DraftCitation {
  return { kind: 'stored', id, ...lines };
}

export function endOf(run: Run): DraftCitation {
  return logOf(run.evidence, tailOf(run));
}

export function citationsOf({ evidence, failure }: StoredTest): DraftCitation[] {
  return [{ kind: 'stored', id: evidence }, ...(failure ? [logOf(failure.log, failure.lines)] : [])];
}

export function storedOf({ stored }: Checked, change: StoredTest['change'], name: string): StoredTest | undefined {
  return stored.find((one) => one.change === change && one.name === name);
}

export async function placeOf(test: Test, { runs }: Checked): Promise<Pick<DraftFinding, 'path' | 'line'>> {
  const tree = runs.trees.result;
  const changed = runs.grafts.tests.map(({ path }) => path);
  const others = test.file === null ? (await tree.files()).map(({ path }) => path).filter(isTestPath) : [];
  return (await findTest(test, tree, [...changed, ...others.slice(0, 500)])) ?? NOWHERE;
}

export function labelOf({ titles, name }: Test): string {
  return shorten(titles.at(-1) ?? name, 120);
}
