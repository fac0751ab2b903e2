import { cite } from '../../../evidence/changed-lines.ts';
import type { OriginalFailure } from '../../../evidence/compare/compare-tests.ts';
import { type Edit, editsBehind } from '../../../evidence/cite/expectation.ts';
import { hasPassed, ranOutOfTime } from '../../../evidence/observation.ts';
import type { DiffLine, Side } from '../../../record/change.ts';
import type { DraftCitation, DraftFinding } from '../../../record/draft.ts';
import { count, nameSome, shorten } from '../../../record/text.ts';
import { type Checked, citationsOf, endOf, labelOf, MOST_QUOTED_LINES, NOWHERE, storedOf } from './pointers.ts';

const CONFIRM =
  'If the old expectation was meant to change, confirm this finding. Until then the change does not count as proven.';

export async function originalTests(check: Checked): Promise<DraftFinding[]> {
  const findings: DraftFinding[] = [];
  const unlisted: OriginalFailure[] = [];
  for (const failure of check.originals) {
    const { test, base, result } = failure;
    const stored = storedOf(check, 'original', test.name);
    if (!stored) {
      unlisted.push(failure);
      continue;
    }
    const fate = { passed: 'edits', failed: 'edits', skipped: 'skips', absent: 'drops', unknown: 'drops' }[result];
    const isUntouched =
      test.file !== null && !check.runs.diffs.some(({ path, oldPath = path }) => oldPath === test.file);
    const how = isUntouched ? 'The change edits its fixtures or how it is run.' : `The change ${fate} it.`;
    const doubt = ranOutOfTime(test) ? ' It ran out of time, which a busy machine can cause too.' : '';
    const story = `${test.name}, as it was before the change, fails on the new code. ${how}${doubt}`;
    const edits = await editsBehind(test, check.runs);
    findings.push({
      rule: 'original-test-fails',
      severity: severityOf(failure, edits),
      title: `Original test ${base === 'failed' ? 'still fails' : 'fails on the new code'}: ${labelOf(test)}`,
      ...showing(edits, story, citationsOf(stored)),
    });
  }
  if (unlisted.length === 0) return findings;
  findings.push({
    rule: 'original-test-fails',
    severity: unlisted.some((failure) => severityOf(failure) === 'high') ? 'high' : 'medium',
    title: `${count(unlisted.length, 'more original test')} of ${check.result.id} failing on the new code`,
    detail: nameSome(
      unlisted.map(({ test }) => test.name),
      20,
    ),
    ...NOWHERE,
    citations: [endOf(unlisted[0]!.run)],
  });
  return findings;
}

/** The same, for a runner that names no tests. */
export async function originalCommand({ runs, command }: Checked): Promise<DraftFinding[]> {
  const { check, original, withTests } = runs;
  if (!command.originalFails || !original) return [];
  const story = `${check.run}, with its tests and scripts as they were before the change, fails on the new code.`;
  return [
    {
      rule: 'original-test-fails',
      severity: withTests && !hasPassed(withTests) ? 'medium' : 'high',
      title: `Original tests fail on the new code: ${check.id}`,
      ...showing(await editsBehind(undefined, runs), story, [endOf(original)]),
    },
  ];
}

/** A test that was rewritten for a new behaviour, or went with its code, is ordinary. One that was silenced is not. */
function severityOf(
  { replaced, reversed, result, test }: OriginalFailure,
  edits: Edit[] = [],
): DraftFinding['severity'] {
  const onlyDeleted = !reversed && edits.length > 0 && edits.every(({ added }) => added.length === 0);
  return result !== 'skipped' && ((replaced && !onlyDeleted) || test.cannotLoad) ? 'medium' : 'high';
}

/** The old and the new expectation, in words and as citations. */
function showing(
  edits: Edit[],
  story: string,
  citations: DraftCitation[],
): Pick<DraftFinding, 'detail' | 'path' | 'line' | 'citations'> {
  const quote = (lines: DiffLine[]) =>
    lines
      .filter(({ text }) => text.trim())
      .slice(0, MOST_QUOTED_LINES)
      .map(({ text }) => shorten(text.trim(), 200))
      .join('\n     ') || '(nothing)';
  const citeLines = (side: Side, path: string, start: number, { length }: DiffLine[]): DraftCitation[] =>
    length > 0 ? [cite(side, path, start, start + Math.min(length, 40) - 1)] : [];
  const code = edits.flatMap(({ diff, removed, added, oldLine, newLine }) => [
    ...citeLines('base', diff.oldPath ?? diff.path, oldLine, removed),
    ...citeLines('result', diff.path, newLine, added),
  ]);
  const quotes = edits.map(({ removed, added }) => `Was: ${quote(removed)}\nNow: ${quote(added)}`);
  const [first] = edits;
  return {
    detail: [story, ...quotes, CONFIRM].join('\n\n'),
    path: first?.diff.path ?? null,
    line: first && first.diff.status !== 'deleted' ? Math.max(1, first.newLine) : null,
    citations: [...citations, ...code],
  };
}
