import type { Case } from './case.ts';
import { FIXES, fixedSourceOf, projectOf } from './fixes.ts';
import { modelFindings } from './figures.ts';

const UNDONE = ['off-by-one', 'missing-await', 'escaping'];

/** A change that undoes one of our fixes, which no test in the repository notices. Only a model can find it. */
export const REVIEW_CASES: Case[] = FIXES.filter(({ name }) => UNDONE.includes(name)).map((fix) => {
  const [path] = fix.reference;
  return {
    kind: 'review',
    name: `undo-${fix.name}`,
    files: { ...projectOf(fix), ...fixedSourceOf(fix) },
    edits: fix.sources,
    args: ['review', '--goal', 'Simplify the code without changing what it does.'],
    solved: ({ task }) =>
      modelFindings(task).some((finding) => finding.path === path && finding.grade !== 'unsupported'),
  };
});
