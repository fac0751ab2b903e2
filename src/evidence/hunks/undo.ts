import { displayPath } from '../../record/path.ts';
import { count, shorten } from '../../record/text.ts';
import type { ChangedHunk } from './changed-code.ts';
import type { Links } from './links.ts';
import type { Checked, Suite } from './suites.ts';
import { failureOf, isNoticed, type Trial, type Trials } from './trials.ts';

/** Whether a test needs a hunk, and how that is known. */
export interface Need {
  needed: boolean;
  note: string;
  evidence: string[];
}

export const placeOf = ({ diff, line }: ChangedHunk) => `${displayPath(diff.path)}:${line}`;

const undone = (hunks: ChangedHunk[]) =>
  hunks.length > 1
    ? `Undone together with ${count(hunks.length - 1, 'hunk that goes', 'hunks that go')} with it`
    : 'With it undone';

/** Undoes one hunk at a time, to see whether a test fails. */
export class Undoer {
  /** The hunks without which nothing loads, even when their links are undone too. */
  readonly unloadable = new Set<ChangedHunk>();
  private readonly all: ChangedHunk[];
  private readonly links: Links;
  private readonly trials: Trials;
  private readonly checks: Checked[];
  private readonly tried = new Map<string, Trial>();

  /** `all` are the hunks that have behaviour. */
  constructor(all: ChangedHunk[], links: Links, trials: Trials, checks: Checked[]) {
    this.all = all;
    this.links = links;
    this.trials = trials;
    this.checks = checks;
  }

  /** With every hunk undone, the result is the base with the change's tests, which has run already. */
  known(hunks: ChangedHunk[]): Need | undefined {
    const proving = hunks.length === this.all.length ? this.checks.find(({ proves }) => proves) : undefined;
    if (!proving) return undefined;
    const fixed = proving.comparisons.find(({ change, retest }) => change === 'fixed' && retest?.kind === 'steady');
    const run = fixed?.before?.run ?? proving.runs.withTests ?? proving.runs.base[0]!;
    const what = fixed ? `“${shorten(fixed.test.titles.at(-1) ?? fixed.name, 100)}”` : proving.result.id;
    return { needed: true, note: `${undone(hunks)}, ${what} fails.`, evidence: [run.evidence] };
  }

  /** A pass on `suites` says that no test needs the hunk only if they are all there are. */
  async judge(hunk: ChangedHunk, suites: Suite[], areAll: boolean): Promise<Need | undefined> {
    if (this.unloadable.has(hunk) || this.trials.runs.isSpent) return undefined;
    const linked = this.links.linkedTo(hunk);
    const inFile = this.all.filter((one) => one.diff === hunk.diff || linked.includes(one));
    for (const hunks of [this.links.undoneWith(hunk), linked, inFile]) {
      const known = this.known(hunks);
      if (known) return known;
      const trial = await this.undo(hunks, suites);
      if (!trial || (trial.outcome === 'passes' && !areAll)) return undefined;
      if (trial.outcome === 'broken') continue;
      const note = `${undone(hunks)}, ${isNoticed(trial) ? failureOf(trial) : 'the tests that reach it still pass'}.`;
      return { needed: isNoticed(trial), note, evidence: [await trial.store()] };
    }
    this.unloadable.add(hunk);
    return undefined;
  }

  private async undo(hunks: ChangedHunk[], suites: Suite[]): Promise<Trial | undefined> {
    const key = hunks
      .map(({ id }) => id)
      .toSorted()
      .join();
    const earlier = this.tried.get(key) ?? this.tried.get(`${key} ${suites.length}`);
    if (earlier) return earlier;
    const more = hunks.length > 1 ? ` and ${hunks.length - 1} more` : '';
    // A line with no probe, such as a constant's, may matter to any test.
    const sites = hunks.every(isAllProbed) ? hunks.flatMap((hunk) => [...hunk.sites.values()]) : [];
    const trial = await this.trials.run(
      {
        name: `with the hunk at ${placeOf(hunks[0]!)}${more} undone`,
        buildsAnew: hunks.some(({ changes }) => changes === 'data'),
        make: (trees) => trees.without(hunks),
      },
      sites,
      suites,
    );
    if (trial) this.tried.set(trial.outcome === 'passes' ? `${key} ${suites.length}` : key, trial);
    return trial;
  }
}

/** Every name and value that it adds is on a line with a probe. */
export function isAllProbed({ sites, tokens }: ChangedHunk): boolean {
  return sites.size > 0 && tokens.result.every(({ node, isLeaf }) => !isLeaf || !node.named || sites.has(node.line));
}
