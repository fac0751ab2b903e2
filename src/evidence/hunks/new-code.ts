import pLimit from 'p-limit';
import type { SyntaxNode } from '../../ecosystems/syntax/node.ts';
import type { Test } from '../observation.ts';
import { confirm, type Sample } from '../rerun/confirm.ts';
import { commandSample, samplesIn } from '../rerun/samples.ts';
import type { ChangedHunk } from './changed-code.ts';
import type { Site } from './sites.ts';
import { partOf } from './suites.ts';
import type { Trial, Trials } from './trials.ts';
import type { VariantTrees } from './variant-trees.ts';

/** The outermost functions that a hunk adds whole, and that a test calls. */
export function newFunctions(hunk: ChangedHunk, hasRun: (site: Site) => boolean): Site[] {
  const added = new Set(hunk.tokens.result.map(({ node }) => node));
  const isWhole = (node: SyntaxNode) =>
    added.has(node) &&
    (node.field('body')?.children ?? []).every((one) => added.has(one) || hunk.file!.grammar.code.isInert(one));
  const sites = [...new Set(hunk.sites.values())].filter(
    (site) => hunk.file!.grammar.code.functionOf(site.node) === site.node && isWhole(site.node) && hasRun(site),
  );
  return sites.filter(({ node }) => !sites.some((other) => other.node !== node && other.node.contains(node)));
}

/** Runs the tests with these functions of a hunk returning at once. */
export async function tryEmptied(hunk: ChangedHunk, sites: Site[], trials: Trials, place: string) {
  const { path, grammar } = hunk.file!;
  const edits = sites.flatMap(({ node }) => grammar.code.emptied(node) ?? []);
  if (edits.length === 0) return undefined;
  const name = `with the new ${edits.length > 1 ? 'functions' : 'function'} at ${place} emptied`;
  return trials.run({ name, make: (trees) => trees.edited(new Map([[path, edits]])) }, sites);
}

/** The new tests that a variant fails, which the base could not load. For a runner that names none, the command. */
export function newTestsFailedBy({ suite: { checked }, failed, outcome }: Trial): (Test | undefined)[] {
  if (outcome !== 'fails') return [];
  if (failed.length === 0) return checked.command.cannotLoadOnBase ? [undefined] : [];
  const unproven = checked.comparisons.filter(({ weakness }) => weakness === 'cannot-load');
  return failed.filter((test) => unproven.some(({ name }) => name === test.name));
}

/** Those of them that steadily fail on the variant and pass on the result, by the same count of runs as for a fix. */
export async function steadilyFailed(trial: Trial, trials: Trials, trees: VariantTrees): Promise<(Test | undefined)[]> {
  const tests = newTestsFailedBy(trial);
  const files = [...new Set(tests.flatMap((test) => test?.file ?? []))];
  const suite = (await partOf(trial.suite, files)) ?? trial.suite;
  const { runs, comparisons } = suite.checked;
  const [failing, other]: Sample[] = [{ outcome: 'failed' }, { outcome: 'passed' }];
  const oneAtATime = pLimit(1);
  const conclusions = await confirm(
    tests.map((test) => ({ test, failing: failing!, other })),
    {
      goal: 'prove',
      canRunAlone: false,
      eligible: Math.max(1, comparisons.filter(({ weakness }) => weakness === 'cannot-load').length),
      run: (side) =>
        oneAtATime(async () => {
          const variant =
            side === 'failing' ? trial.variant : { tree: await trees.edited(new Map()), name: 'as it is' };
          const { observation } = (await trials.runs.run(variant, suite)) ?? {};
          const read = observation && samplesIn(observation, [runs.result]);
          return read && (({ test }: { test: Test | undefined }) => (test ? read(test) : commandSample(observation)));
        }),
    },
  );
  return [...conclusions].flatMap(([{ test }, { kind }]) => (kind === 'steady' ? [test] : []));
}
