import { expect, test } from 'vitest';
import { TaskReducer } from '../../../src/task/state/reducer.ts';
import { judge } from '../../../src/task/state/verdict.ts';

function verdictWith(finding) {
  const reducer = new TaskReducer('t');
  const findings = [{ id: 'f1', lens: 'secrets', severity: 'high', grade: 'unsupported', citations: [], ...finding }];
  for (const event of [
    { type: 'created', kind: 'review' },
    { type: 'frozen', change: { files: [{ path: 'a', hunks: [] }], leftOut: [] } },
    { type: 'lenses-chosen', lenses: [{ id: 'secrets', skipped: null }], requireProof: [], exempt: [] },
    { type: 'lens-ended', lens: 'secrets', incomplete: null, inspected: ['a'], gaps: [], findings },
    { type: 'round-ended', problem: null },
  ])
    reducer.apply({ event, at: '2026-01-01T00:00:00Z' });
  return judge(reducer.task).verdict;
}

test("a high finding without evidence is passed over if it is a model's, and not if it is the harness's own", () => {
  const dismissed = { decision: 'dismissed' };
  expect([{ model: 'm' }, {}, { dismissed }].map(verdictWith)).toEqual(['clear', 'incomplete', 'clear']);
});
