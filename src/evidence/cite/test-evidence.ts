import type { Blobs } from '../../ledger/blobs.ts';
import type { TestChange } from '../../record/check.ts';
import type { TestComparison } from '../compare/compare-tests.ts';
import { groupBy } from '../../base/group-by.ts';
import { changeOf, type Judgement } from '../compare/judge.ts';
import type { Test } from '../observation.ts';
import type { LineSpan } from '../../record/evidence.ts';
import { plainLine } from '../read/read-log.ts';
import type { CheckContext, Run } from '../run/run.ts';
import type { TestResult } from '../compare/test-result-index.ts';

/** Of each kind of change, in each check. The rest are in the result's list and in the logs. */
const MOST_STORED = 10;
const FAILURE_LINES = 20;
/** Where the next failure or the summary begins. */
const NEXT_SECTION = /^ *● (?!Console)|^_{3,} .* _{3,}$|^={3,} |^-+ generated xml file|^Test Suites: /;

/** A test that has evidence of its own. */
export interface StoredTest {
  name: string;
  change: TestChange['change'] | 'original';
  evidence: string;
  /** The log that shows it fail, or shows that it is skipped. */
  failure?: { log: string; lines: LineSpan | undefined };
}

export async function storeTests(
  { runs, comparisons, originals }: Judgement,
  context: CheckContext,
): Promise<StoredTest[]> {
  const told = [
    ...comparisons
      .filter(({ change }) => change !== 'already-failing' && change !== 'removed')
      .map((story) => ({ kind: story.change, change: changeOf(story), failure: failureOf(story, runs.result) })),
    ...originals.map(({ test, run, base }) => ({
      kind: 'original' as const,
      change: {
        name: test.name,
        change: base === 'failed' ? 'already-failing' : 'newly-failing',
        base,
        result: 'failed',
        note: 'This is the test as it was before the change, run on the new code.',
      } satisfies TestChange,
      failure: { test, run },
    })),
  ];
  const chosen = [...groupBy(told, ({ kind }) => kind).values()].flatMap((ofKind) => ofKind.slice(0, MOST_STORED));
  const lines = await locateFailures(
    chosen.flatMap(({ failure }) => failure ?? []),
    context.ledger.blobs,
  );

  const stored: StoredTest[] = [];
  for (const { kind, change, failure } of chosen) {
    const facts = [
      change.name,
      `Check: ${runs.check.run}`,
      `Before the change: ${change.base}`,
      `After the change: ${change.result}`,
    ];
    const text = [...facts, change.note, failure && `\n${failure.test.message}`].filter(Boolean).join('\n');
    const blob = await context.ledger.blobs.put(await context.redactor.text(`${text.trimEnd()}\n`));
    const { id } = await context.ledger.addEvidence(
      { kind: 'test', tree: runs.result.tree, title: change.name, test: change },
      blob,
    );
    const span = failure && lines.get(failure.test);
    // Many runners do not name a skipped test in their log.
    const shown =
      failure && (span || failure.test.outcome !== 'skipped') ? { log: failure.run.evidence, lines: span } : undefined;
    stored.push({ name: change.name, change: kind, evidence: id, failure: shown });
  }
  return stored;
}

function failureOf({ test, result, before, retest }: TestComparison, run: Run): TestResult | undefined {
  if (result === 'failed' || result === 'skipped') return { test, run };
  if (retest?.first?.test.outcome === 'failed') return retest.first;
  return before?.test.outcome === 'failed' ? before : undefined;
}

/** The last lines of a log, where a command that fails says why. */
export function tailOf({ logLines }: Run): LineSpan | undefined {
  return logLines > 0 ? { start: Math.max(1, logLines - FAILURE_LINES + 1), end: logLines } : undefined;
}

/** The same, unless the last word of a failure stands further up. */
export function faultOf(run: Run): LineSpan | undefined {
  const [tail, line] = [tailOf(run), run.faultLine];
  return tail && line !== undefined && line < tail.start ? { start: line, end: line } : tail;
}

/** A test that was read from a report file has no lines yet. They are where the log best looks like its failure. */
export async function locateFailures(failures: TestResult[], blobs: Blobs): Promise<Map<Test, LineSpan | undefined>> {
  const located = new Map(
    failures.map(({ test, run }) => [test, test.lines ?? (test.outcome === 'skipped' ? undefined : tailOf(run))]),
  );
  for (const [run, outcomes] of groupBy(
    failures.filter(({ test }) => !test.lines),
    (failure) => failure.run,
  )) {
    const best = new Map<Test, number>();
    let number = 0;
    for await (const whole of blobs.lines(run.log)) {
      number += 1;
      const line = plainLine(whole);
      for (const { test } of outcomes) {
        const score = likeness(line, test);
        const shown = best.has(test) ? located.get(test) : undefined;
        if (shown && number <= shown.end && NEXT_SECTION.test(line)) shown.end = number - 1;
        if (score <= (best.get(test) ?? 0)) continue;
        best.set(test, score);
        const last = test.outcome === 'skipped' ? number : number + FAILURE_LINES - 1;
        located.set(test, { start: number, end: Math.min(run.logLines, last) });
      }
    }
  }
  return located;
}

function likeness(line: string, { file, titles, outcome }: Test): number {
  const title = titles.at(-1) ?? file ?? '';
  const at = line.indexOf(title);
  if (at < 0 || /\w/.test(line[at + title.length] ?? '')) return 0;
  if (outcome === 'skipped') return /skip|ignored|pending|[○↓﹣]|^ *- /i.test(line) ? 1 : 0;
  // The headings of Jest, Vitest, pytest and Surefire, also under `pnpm -r`, and the last line of Mocha's.
  const heading = /^(\S+ \S+: )? *(●|FAIL) |^_+ .* _+$|<<< (FAILURE|ERROR)!/.test(line) || line.endsWith(`${title}:`);
  const owners = titles.slice(0, -1).filter((owner) => line.includes(owner)).length;
  return heading ? 3 + owners : /fail|error|[✕✖×]|\d\) /i.test(line) ? 2 : 1;
}
