import { findTest } from '../../evidence/cite/test-source.ts';
import type { Test } from '../../evidence/observation.ts';
import type { LineSpan } from '../../record/evidence.ts';
import type { CheckedChange } from '../../evidence/run-checks.ts';
import type { Run } from '../../evidence/run/run.ts';
import { type StoredTest, tailOf } from '../../evidence/cite/test-evidence.ts';
import type { DraftCitation, DraftFinding } from '../../record/draft.ts';
import { shorten } from '../../record/text.ts';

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
  const changed = runs.grafts.tests.map(({ path }) => path);
  return (await findTest(test, runs.trees.result, changed)) ?? NOWHERE;
}

export function labelOf({ titles, name }: Test): string {
  return shorten(titles.at(-1) ?? name, 120);
}
