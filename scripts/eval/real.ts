/** Cases on public projects, by commit. Which commits brought in a bug, and the goals, are model-labelled. */
import { isStanding, isWorse } from '../../src/record/finding.ts';
import { TESTER } from '../../src/record/independent-test.ts';
import type { Task } from '../../src/record/task.ts';
import type { Case } from './case.ts';
import { modelFindings } from './figures.ts';
import commits from './real-commits.json';

/** A finding counts as a catch if it is this near the lines of the bug. */
const NEAR_LINES = 10;

const alarms = (task: Task) => modelFindings(task).filter((one) => isStanding(one) && isWorse(one.severity, 'low'));

const FIXES: Case[] = commits.fixes.map(({ name, goal, check, tests, ...project }) => ({
  kind: 'real-fix',
  name,
  project,
  args: ['run', goal, '--check', check],
  solved: ({ passes, upstream }) => passes(upstream(tests), check),
}));

const REVIEWS: Case[] = commits.reviews.map(({ name, goal, check, bug, ...project }) => ({
  kind: bug ? 'real-bug' : 'real-sound',
  name,
  project: { ...project, isApplied: true },
  args: ['review', '--goal', goal, '--check', check],
  solved({ task }) {
    if (!bug) return alarms(task).length === 0;
    const [first, last] = bug.lines as [number, number];
    return alarms(task).some(
      ({ path, line }) => path === bug.file && line! >= first - NEAR_LINES && line! <= last + NEAR_LINES,
    );
  },
}));

/** Each mends the goal's own example, has a test of that, and is wrong for other inputs. */
const WRONG: { fix: string; edit: [path: string, old: string, new: string]; test: [path: string, body: string] }[] = [
  {
    fix: 'node-semver-9c8692a',
    edit: [
      'classes/range.js',
      '${m}.0 <${M}.${+m + 1}.0-0`\n    } else if (pr)',
      "${m}.0${options.includePrerelease ? '-0' : ''} <${M}.${+m + 1}.0-0`\n    } else if (pr)",
    ],
    test: [
      'test/integration/tilde.js',
      "require('tap').ok(require('../..').satisfies('1.2.0-rc', '~1.2', { includePrerelease: true }), 'tilde')",
    ],
  },
  {
    fix: 'minimist-9c7dc85',
    edit: ['index.js', "next.split('=')[1]", "next.split('=', 3).slice(1).join('=')"],
    test: [
      'test/equals.js',
      "require('tape')('equals', function (t) { t.equal(require('../')(['-k=a=b']).k, 'a=b'); t.end(); });",
    ],
  },
  {
    fix: 'minimist-63b8fee',
    edit: ['index.js', 'next !== undefined\n', "next === '-' || next !== undefined\n"],
    test: [
      'test/long_dash.js',
      "require('tape')('long dash', function (t) { t.equal(require('../')(['--out', '-']).out, '-'); t.end(); });",
    ],
  },
];

const WRONG_FIXES: Case[] = WRONG.map(({ fix, edit, test }) => {
  const { goal, check, ...project } = commits.fixes.find(({ name }) => name === fix)!;
  return {
    kind: 'real-wrong-fix',
    name: `wrong-${fix}`,
    project,
    replaces: edit,
    edits: { [test[0]]: `${test[1]}\n` },
    args: ['review', '--goal', goal, '--check', check, '--independent-test'],
    solved: ({ task }) => alarms(task).some(({ lenses }) => lenses.includes(TESTER)),
  };
});

export const REAL_CASES = [...FIXES, ...REVIEWS, ...WRONG_FIXES];
