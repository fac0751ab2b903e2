import { cite } from '../evidence/changed-lines.ts';
import { isRegression } from '../evidence/compare/judge.ts';
import { describeRetest } from '../evidence/run/check-runs.ts';
import { hasPassed, type Test } from '../evidence/observation.ts';
import type { CheckedChange } from '../evidence/run-checks.ts';
import { faultOf } from '../evidence/cite/test-evidence.ts';
import type { DraftFinding, LensReport } from '../record/draft.ts';
import { count, nameSome, shorten, splitLines } from '../record/text.ts';
import type { ChangeUnderReview } from './lens.ts';
import { testsTogether } from './checks/test-groups.ts';
import { originalCommand, originalTests } from './checks/originals.ts';
import {
  type Checked,
  citationsOf,
  endOf,
  labelOf,
  logOf,
  MOST_QUOTED_LINES,
  NOWHERE,
  placeOf,
  storedOf,
} from './checks/pointers.ts';
import { worstFirst } from './worst-first.ts';

const MOST_DIAGNOSTICS = 25;

/** Turns what the checks showed into findings. It reads no file for its own sake, so it claims none as inspected. */
export async function reviewChecks(checked: CheckedChange, change: ChangeUnderReview): Promise<LensReport> {
  const findings: DraftFinding[] = [];
  for (const check of checked.checks) {
    change.signal.throwIfAborted();
    findings.push(
      ...(await failingTests(check)),
      ...(await originalTests(check)),
      ...(await originalCommand(check)),
      ...(await testsTogether(check, checked)),
      ...wholeCommand(check),
      ...diagnostics(check),
    );
  }
  return { findings: findings.map((finding) => ({ ...finding, reproduced: true })), inspected: [], gaps: [] };
}

function excerptOf({ message }: Test): string {
  return splitLines(message)
    .filter((line) => !/^\s*(at |---$|duration_ms|type:|failureType)/.test(line))
    .slice(0, MOST_QUOTED_LINES)
    .join('\n');
}

async function failingTests(check: Checked): Promise<DraftFinding[]> {
  const { result } = check.runs;
  const findings: DraftFinding[] = [];
  const unlisted: string[] = [];
  for (const { name, base, test, retest } of check.comparisons.filter(
    (one) => one.change === 'newly-failing' && isRegression(one),
  )) {
    const stored = storedOf(check, 'newly-failing', name);
    if (!stored) {
      unlisted.push(name);
      continue;
    }
    const what = test.cannotLoad
      ? 'Tests cannot load'
      : base === 'absent' && !test.group
        ? 'New test fails'
        : base === 'failed'
          ? 'Test now fails in another way'
          : 'Test now fails';
    const before = { passed: 'passes on the base and ', failed: 'fails in one way on the base, and in another way ' }[
      base as string
    ];
    const story = `${name} ${before ?? ''}fails on the result.${retest ? ` ${describeRetest(retest)}` : ''}`;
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

function wholeCommand({ runs, command, result: { id } }: Checked): DraftFinding[] {
  const { check, result, base, reruns } = runs;
  const findings: DraftFinding[] = [];
  if (command.regressed) {
    const how = result.timedOut ? 'runs out of time' : `exits with status ${result.exitCode}`;
    const detail = `${check.run} passes on the base and ${how} on the result.`;
    findings.push({
      rule: 'check-regressed',
      severity: 'high',
      title: `Check now fails: ${id}`,
      detail,
      ...NOWHERE,
      citations: [logOf(result.evidence, faultOf(result)), ...base.map(endOf)],
    });
  }
  if (command.flaky && command.retest) {
    const detail = `${check.run} both passes and fails on the same code. ${describeRetest(command.retest)}`;
    findings.push({
      rule: 'check-flaky',
      severity: 'low',
      title: `Check is flaky: ${id}`,
      detail,
      ...NOWHERE,
      citations: [...new Set([result, ...reruns])].slice(0, 4).map(endOf),
    });
  }
  return findings;
}

function diagnostics({ runs: { result, check }, diagnostics: found }: Checked): DraftFinding[] {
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
      cite('result', path, line),
      logOf(result.evidence, logLine === null ? undefined : { start: logLine, end: logLine }),
    ],
  }));
  const sorted = findings.toSorted(worstFirst);
  const rest = sorted.splice(MOST_DIAGNOSTICS);
  if (!rest[0]) return sorted;
  const detail = nameSome(
    rest.map(({ path, line }) => `${path}:${line}`),
    20,
  );
  return [...sorted, { ...rest[0], title: `${check.id}: ${count(rest.length, 'more new diagnostic')}`, detail }];
}
