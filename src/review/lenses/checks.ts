import type { OriginalFailure, Story } from '../../evidence/compare.ts';
import { type Edit, editsBehind, findTest } from '../../evidence/expectation.ts';
import type { LineRange } from '../../evidence/formats/format.ts';
import { isRegression } from '../../evidence/judge.ts';
import { hasPassed, type Test } from '../../evidence/observation.ts';
import type { CheckedChange } from '../../evidence/run-checks.ts';
import type { Run } from '../../evidence/run.ts';
import { type StoredTest, tailOf } from '../../evidence/test-evidence.ts';
import { isTestPath } from '../../evidence/test-files.ts';
import type { DiffLine, Side } from '../../record/change.ts';
import type { DraftCitation, DraftFinding, LensReport } from '../../record/draft.ts';
import { Severity } from '../../record/finding.ts';
import { count, nameSome, shorten, splitLines } from '../../record/text.ts';
import type { ChangeUnderReview } from '../lens.ts';

type Checked = CheckedChange['checks'][number];

const MOST_DIAGNOSTICS = 25;
const MOST_QUOTED_LINES = 8;
const NOWHERE = { path: null, line: null };

/** Turns what the checks showed into findings. It reads no file for its own sake, so it claims none as inspected. */
export async function reviewChecks(checked: CheckedChange, change: ChangeUnderReview): Promise<LensReport> {
  const findings: DraftFinding[] = [];
  for (const check of checked.checks) {
    change.signal.throwIfAborted();
    findings.push(
      ...(await failingTests(check)),
      ...(await originalTests(check)),
      ...(await testsTogether(check, checked)),
      ...(await wholeCommand(check)),
      ...diagnostics(check),
    );
  }
  return { findings: findings.map((finding) => ({ ...finding, reproduced: true })), inspected: [], gaps: [] };
}

function logOf(id: string, lines?: LineRange): DraftCitation {
  return { kind: 'stored', id, ...lines };
}

function endOf(run: Run): DraftCitation {
  return logOf(run.evidence, tailOf(run));
}

function citationsOf({ evidence, failure }: StoredTest): DraftCitation[] {
  return [{ kind: 'stored', id: evidence }, ...(failure ? [logOf(failure.log, failure.lines)] : [])];
}

function storedOf({ stored }: Checked, change: StoredTest['change'], name: string): StoredTest | undefined {
  return stored.find((one) => one.change === change && one.name === name);
}

async function placeOf(test: Test, { trials }: Checked): Promise<Pick<DraftFinding, 'path' | 'line'>> {
  const tree = trials.trees.result;
  const changed = trials.grafts.tests.map(({ path }) => path);
  const others = test.file === null ? (await tree.files()).map(({ path }) => path).filter(isTestPath) : [];
  return (await findTest(test, tree, [...changed, ...others.slice(0, 500)])) ?? NOWHERE;
}

function labelOf({ titles, name }: Test): string {
  return shorten(titles.at(-1) ?? name, 120);
}

function excerptOf({ message }: Test): string {
  return splitLines(message)
    .filter((line) => !/^\s*(at |---$|duration_ms|type:|failureType)/.test(line))
    .slice(0, MOST_QUOTED_LINES)
    .join('\n');
}

async function failingTests(check: Checked): Promise<DraftFinding[]> {
  const { result, resultAgain } = check.trials;
  const findings: DraftFinding[] = [];
  const unlisted: string[] = [];
  for (const { name, base, test } of check.stories.filter(({ change }) => change === 'newly-failing')) {
    const stored = storedOf(check, 'newly-failing', name);
    if (!stored) {
      unlisted.push(name);
      continue;
    }
    const what = test.cannotLoad
      ? 'Tests cannot load'
      : base === 'absent' && !test.group
        ? 'New test fails'
        : 'Test now fails';
    const story = `${name} ${base === 'passed' ? 'passes on the base and ' : ''}fails on the result${resultAgain ? ', twice' : ''}.`;
    findings.push({
      rule: 'test-regressed',
      severity: 'high',
      title: `${what}: ${labelOf(test)}`,
      detail: `${story}\n\n${excerptOf(test)}`.trim(),
      ...(await placeOf(test, check)),
      citations: citationsOf(stored),
    });
  }
  if (unlisted.length === 0) return findings;
  const title = `${count(unlisted.length, 'more test')} of ${check.result.id} newly failing`;
  return [
    ...findings,
    {
      rule: 'test-regressed',
      severity: 'high',
      title,
      detail: nameSome(unlisted, 20),
      ...NOWHERE,
      citations: [endOf(result)],
    },
  ];
}

async function originalTests(check: Checked): Promise<DraftFinding[]> {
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
    const story = `${test.name}, as it was before the change, fails on the new code. The change ${fate} it.`;
    const edits = await editsBehind(test, check.trials);
    findings.push({
      rule: 'original-test-fails',
      severity: severityOf(failure),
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

/** A test that was rewritten for a new behaviour, or went with its code, is ordinary. One that was silenced is not. */
function severityOf({ replaced, result, test }: OriginalFailure): DraftFinding['severity'] {
  return result !== 'skipped' && (replaced || test.cannotLoad) ? 'medium' : 'high';
}

/** The old and the new expectation, in words and as citations. */
function showing(
  edits: Edit[],
  story: string,
  citations: DraftCitation[],
): Pick<DraftFinding, 'detail' | 'path' | 'line' | 'citations'> {
  const quote = (lines: DiffLine[]) =>
    lines
      .slice(0, MOST_QUOTED_LINES)
      .map(({ text }) => shorten(text.trim(), 200))
      .join('\n') || '(nothing)';
  const cite = (side: Side, path: string, start: number, { length }: DiffLine[]): DraftCitation[] =>
    length > 0 ? [{ kind: 'code', side, path, start, end: start + Math.min(length, 40) - 1 }] : [];
  const code = edits.flatMap(({ diff, removed, added, oldLine, newLine }) => [
    ...cite('base', diff.oldPath ?? diff.path, oldLine, removed),
    ...cite('result', diff.path, newLine, added),
  ]);
  const quotes = edits.map(({ removed, added }) => `Was: ${quote(removed)}\nNow: ${quote(added)}`);
  const [first] = edits;
  return {
    detail: [story, ...quotes, 'Confirm this finding if the old expectation was meant to change.'].join('\n\n'),
    path: first?.diff.path ?? null,
    line: first && first.diff.status !== 'deleted' ? Math.max(1, first.newLine) : null,
    citations: [...citations, ...code],
  };
}

/** Tests that share a fate, and most likely a cause, are one finding. */
async function testsTogether(check: Checked, { report }: CheckedChange): Promise<DraftFinding[]> {
  const { result, base, withTests, resultAgain, diffs, grafts } = check.trials;
  const having = (change: Story['change']) => check.stories.filter((story) => story.change === change);
  const unproven =
    report.proof === 'passing' &&
    !report.proofIfConfirmed &&
    diffs.some((diff) => !isTestPath(diff.path) || !grafts.tests.includes(diff));
  const weak = (weakness: Story['weakness']) =>
    unproven ? check.stories.filter((story) => story.weakness === weakness) : [];
  const before = withTests ?? base[0];
  const kinds: [rule: string, DraftFinding['severity'], Story[], title: string, detail: string, (Run | undefined)[]][] =
    [
      [
        'test-vanished',
        'high',
        having('vanished').filter(isRegression),
        'no longer run',
        `They pass on the base, and the change does not remove them. ${hasPassed(result) ? 'The command still succeeds: look for an early exit, a focused test or a narrower test command.' : 'The command fails before it gets to them.'}`,
        [result, ...base],
      ],
      [
        'test-vanished',
        'medium',
        having('vanished').filter((story) => story.base === 'failed'),
        'failed before and no longer run',
        'The change does not remove them, and nothing shows them fixed.',
        [result, ...base],
      ],
      [
        'test-skipped',
        'medium',
        having('newly-skipped'),
        'newly skipped',
        'They run on the base, and are skipped on the result.',
        [result],
      ],
      [
        'test-flaky',
        resultAgain?.files ? 'medium' : 'low',
        having('flaky'),
        'flaky',
        `They failed on the result and passed on a second run${resultAgain?.files ? ' of their files alone, so they may also depend on other tests' : ''}.`,
        [resultAgain],
      ],
      [
        'test-passes-on-base',
        'low',
        weak('passes-on-base'),
        'passing without the change',
        'They pass on the base too, so they do not show that the change does anything.',
        [before],
      ],
      [
        'test-cannot-load',
        'info',
        weak('cannot-load'),
        'unable to load on the base',
        'They fail there on an import or in compilation, before any assertion, so they do not prove the change.',
        [before],
      ],
    ];

  const findings: DraftFinding[] = [];
  for (const [rule, severity, stories, title, detail, runs] of kinds) {
    if (!stories[0]) continue;
    const stored = stories.slice(0, 3).flatMap(({ change, name }) => storedOf(check, change, name) ?? []);
    findings.push({
      rule,
      severity,
      title: `${count(stories.length, 'test')} ${title}`,
      detail: `${detail}\n\n${nameSome(
        stories.map(({ name }) => name),
        10,
      )}`,
      ...(await placeOf(stories[0].test, check)),
      citations: [...stored.flatMap(citationsOf), ...runs.flatMap((run) => (run ? endOf(run) : []))],
    });
  }
  return findings;
}

async function wholeCommand({ trials, command, result: { id } }: Checked): Promise<DraftFinding[]> {
  const { check, result, resultAgain, base, original } = trials;
  const findings: DraftFinding[] = [];
  if (command.regressed) {
    const failed = resultAgain ?? result;
    const how = failed.timedOut ? 'runs out of time' : `exits with status ${failed.exitCode}`;
    const detail = `${check.run} passes on the base and ${how} on the result.`;
    findings.push({
      rule: 'check-regressed',
      severity: 'high',
      title: `Check now fails: ${id}`,
      detail,
      ...NOWHERE,
      citations: [failed, ...base].map(endOf),
    });
  }
  if (command.flaky && resultAgain) {
    const detail = `${check.run} failed on the result and passed on a second run.`;
    findings.push({
      rule: 'check-flaky',
      severity: 'low',
      title: `Check is flaky: ${id}`,
      detail,
      ...NOWHERE,
      citations: [result, resultAgain].map(endOf),
    });
  }
  if (command.originalFails && original) {
    const replaced = trials.withTests !== undefined && !hasPassed(trials.withTests);
    const story = `${check.run}, with its tests and scripts as they were before the change, fails on the new code.`;
    findings.push({
      rule: 'original-test-fails',
      severity: replaced ? 'medium' : 'high',
      title: `Original tests fail on the new code: ${id}`,
      ...showing(await editsBehind(undefined, trials), story, [endOf(original)]),
    });
  }
  return findings;
}

function diagnostics({ trials: { result, check }, diagnostics: found }: Checked): DraftFinding[] {
  const failed = !hasPassed(result);
  const findings = found.map(({ path, line, level, message, logLine }): DraftFinding => ({
    rule: 'new-diagnostic',
    severity:
      level === 'note' ? 'info' : level === 'warning' ? 'low' : failed ? 'high' : level === 'error' ? 'medium' : 'low',
    title: `${check.id}: ${shorten(message.split('\n')[0]!, 120)}`,
    detail: `${check.run} reports this on the result, and not on the base.\n\n${message}`,
    path,
    line,
    citations: [
      { kind: 'code', side: 'result', path, start: line, end: line },
      logOf(result.evidence, logLine === null ? undefined : { start: logLine, end: logLine }),
    ],
  }));
  const sorted = findings.toSorted(
    (a, b) => Severity.options.indexOf(a.severity) - Severity.options.indexOf(b.severity),
  );
  const rest = sorted.splice(MOST_DIAGNOSTICS);
  if (!rest[0]) return sorted;
  const detail = nameSome(
    rest.map(({ path, line }) => `${path}:${line}`),
    20,
  );
  return [...sorted, { ...rest[0], title: `${check.id}: ${count(rest.length, 'more new diagnostic')}`, detail }];
}
