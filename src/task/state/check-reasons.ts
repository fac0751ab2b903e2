import type { CheckResult, TestChange } from '../../record/check.ts';
import { isOldFailure, OUTSIDE_TESTS } from '../../record/known-failures.ts';
import { count, nameSome, shorten } from '../../record/text.ts';

/** "2 tests now fail: a, b.", or nothing if there are none. */
function about(tests: TestChange[], one: string, many: string): string[] {
  const names = tests.map(({ name }) => shorten(name, 150));
  return tests.length > 0 ? [`${count(tests.length, one, many)}: ${nameSome(names, 3)}.`] : [];
}

/** Why a check blocks. */
export function regressionsIn({ command, regressed, tests }: CheckResult): string[] {
  if (!regressed) return [];
  const failing = (...before: TestChange['base'][]) =>
    tests.filter(({ change, base }) => change === 'newly-failing' && before.includes(base));
  const vanished = tests.filter(({ change, base }) => change === 'vanished' && base === 'passed');
  const reasons = [
    ...about(failing('passed', 'skipped', 'unknown'), 'test now fails', 'tests now fail'),
    ...about(failing('absent'), 'new test fails', 'new tests fail'),
    ...about(failing('failed'), 'test now fails in another way', 'tests now fail in another way'),
    ...about(vanished, 'test no longer runs', 'tests no longer run'),
  ];
  return reasons.length > 0 ? reasons : [`\`${command}\` passes before the change, and fails after it.`];
}

/** What fails on both trees checks nothing, unless a person knows of that very failure. */
export function oldFailuresIn({ command, tests, counts, causes = [] }: CheckResult): string[] {
  const old = tests.filter((test) => isOldFailure(test) && !test.known);
  const named = old.filter(({ name }) => name !== OUTSIDE_TESTS);
  return [
    ...about(named, 'test fails before the change too', 'tests fail before the change too'),
    ...(old.length > named.length
      ? [
          `\`${command}\` fails before the change too, and ${counts ? 'no test is the cause' : 'gives no results to compare'}.`,
        ]
      : []),
    ...(old.length > 0 ? causes.map(({ text }) => text) : []),
  ];
}
