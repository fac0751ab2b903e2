import { expect } from 'vitest';
import { trustBoundaryLens } from '../../../src/lenses/trust-boundary/lens.ts';
import { reviewWith } from '../../fixtures/lens.ts';

export const review = (files) => reviewWith(trustBoundaryLens, files);

/** The medium and high findings of a change to one file, each as `severity rule`, without repeats. */
export async function alarms(path, before, after) {
  const report = await review({ before: { [path]: before }, after: { [path]: after } });
  expect(report.gaps).toEqual([]);
  return [...new Set(report.summary.filter((finding) => !finding.startsWith('low')))];
}

/** Both versions of code in which each edit is written `«before¦after»`. */
export function versions(code) {
  return [1, 2].map((side) => code.replace(/«([^¦]*)¦([^»]*)»/g, `$${side}`));
}

/** The edit raises exactly this alarm, and undoing it raises none. */
export async function expectWorse(path, code, alarm) {
  const [safe, flawed] = versions(code);
  expect(await alarms(path, safe, flawed)).toEqual([alarm]);
  expect(await alarms(path, flawed, safe)).toEqual([]);
}

/** The edit raises no alarm, in either direction. */
export async function expectHarmless(path, code) {
  const [one, other] = versions(code);
  expect([await alarms(path, one, other), await alarms(path, other, one)]).toEqual([[], []]);
}
