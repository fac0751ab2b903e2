import type { TreeId } from '../../record/change.ts';
import { shorten } from '../../record/text.ts';
import type { LineCoverage } from './line-coverage.ts';
import type { Site } from './sites.ts';
import type { Suite } from './suites.ts';
import type { Variant, VariantRun, VariantRuns } from './variant-runs.ts';
import type { VariantTrees } from './variant-trees.ts';

/** A variant's run on the tests that decided it. */
export interface Trial extends VariantRun {
  variant: Variant;
  suite: Suite;
}

type Planned = Omit<Variant, 'tree'> & { make: (trees: VariantTrees) => Promise<TreeId | undefined> };

export const isNoticed = (trial: VariantRun | undefined) => trial?.outcome === 'fails' || trial?.outcome === 'hangs';

/** As in "totals are exact fails". */
export function failureOf({ failed: [first, ...more], outcome, suite }: Trial): string {
  if (!first) return outcome === 'hangs' ? 'the tests never end' : `${suite.checked.result.id} fails`;
  const name = shorten(first.titles.at(-1) ?? first.name, 100);
  return more.length > 0 ? `“${name}” and ${more.length} more fail` : `“${name}” fails`;
}

/** Tries variants of the result on the tests that reach what they alter, the likeliest tests first. */
export class Trials {
  readonly runs: VariantRuns;
  private readonly suites: Suite[];
  private readonly coverage: LineCoverage;
  private readonly trees: VariantTrees;

  constructor(suites: Suite[], coverage: LineCoverage, trees: VariantTrees, runs: VariantRuns) {
    this.suites = suites;
    this.coverage = coverage;
    this.trees = trees;
    this.runs = runs;
  }

  /**
   * Ends at the first suite that does not pass. It `passes` only once every test that reaches the sites has. Undefined
   * if time ran out, or no test reaches them.
   */
  async run({ make, ...planned }: Planned, sites: Site[], suites = this.suites): Promise<Trial | undefined> {
    let tree: TreeId | undefined;
    let last: Trial | undefined;
    for (const whole of suites) {
      const suite = this.runs.isSpent ? undefined : await this.coverage.reaching(whole, sites);
      if (suite === null) continue;
      if (!suite) return undefined;
      tree ??= await make(this.trees);
      if (!tree) return undefined;
      const variant = { ...planned, tree };
      const run = await this.runs.run(variant, suite);
      last = run && { ...run, variant, suite };
      if (last?.outcome !== 'passes') return last;
    }
    return last;
  }
}
