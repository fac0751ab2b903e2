import type { HunkEvidence, Survivor } from '../../record/hunks.ts';
import { displayPath } from '../../record/path.ts';
import { shorten } from '../../record/text.ts';
import type { Test } from '../observation.ts';
import type { ParsableChange } from '../parsed-files.ts';
import type { CheckContext } from '../run/run.ts';
import { type ChangedHunk, hasBehaviour } from './changed-code.ts';
import { LineCoverage } from './line-coverage.ts';
import { Links } from './links.ts';
import { linesOf, type Mutant, mutantsOf } from './mutants.ts';
import { newFunctions, newTestsFailedBy, steadilyFailed, tryEmptied } from './new-code.ts';
import { separateEdits } from './separate-edits.ts';
import type { Site } from './sites.ts';
import { type Checked, splitSuites, type Suite } from './suites.ts';
import { failureOf, isNoticed, type Trial, Trials } from './trials.ts';
import { isAllProbed, type Need, placeOf, Undoer } from './undo.ts';
import { VariantRuns } from './variant-runs.ts';
import { type FileEdits, VariantTrees } from './variant-trees.ts';

const MUTANTS = 7;
const MOST_SEPARATE_EDITS = 5;
/** Those that do not compile are not counted, up to this many tries. */
const MOST_MUTANTS_TRIED = 12;

/** New tests that steadily fail once the new code is emptied or mutated. */
export interface NewCodeProof {
  checked: Checked;
  /** Empty for a runner that names none. */
  tests: Test[];
  /** As in "with the new function at cart.js:4 emptied". */
  how: string;
  evidence: string;
}

/** The runs that measure the hunks of one change, and what they have shown so far. */
export class Measurement {
  readonly coverage: LineCoverage;
  newCodeProof: NewCodeProof | undefined;
  private readonly hunks: ChangedHunk[];
  private readonly checks: Checked[];
  private readonly suites: Record<'near' | 'all', Suite[]>;
  private readonly trees: VariantTrees;
  private readonly trials: Trials;
  private readonly links: Links;
  private readonly undoer: Undoer;
  private readonly needs = new Map<ChangedHunk, Need>();
  private readonly survivors = new Map<ChangedHunk, Survivor[]>();
  private readonly emptied = new Set<ChangedHunk>();
  /** The run of a hunk's emptied or mutated code that no test noticed. */
  private readonly unnoticed = new Map<ChangedHunk, Trial>();

  private constructor(parts: {
    hunks: ChangedHunk[];
    checks: Checked[];
    suites: Measurement['suites'];
    trees: VariantTrees;
    links: Links;
    budgetMs: number;
  }) {
    ({ hunks: this.hunks, checks: this.checks, suites: this.suites, trees: this.trees, links: this.links } = parts);
    const runs = new VariantRuns(parts.budgetMs);
    this.coverage = new LineCoverage(this.hunks, this.suites.all, this.trees, runs);
    this.trials = new Trials(this.suites.all, this.coverage, this.trees, runs);
    this.undoer = new Undoer(this.hunks, this.links, this.trials, this.checks);
  }

  /** `hunks` have behaviour, and `checks` ran tests. */
  static async start(
    hunks: ChangedHunk[],
    checks: Checked[],
    change: ParsableChange,
    context: CheckContext,
    budgetMs: number,
  ) {
    const { near, rest } = await splitSuites(checks);
    const sources = hunks
      .filter(({ changes, diff }) => changes === 'code' && diff.newMode !== '120000')
      .map(({ diff }) => diff.path);
    const trees = new VariantTrees(context.workspace, change, [...new Set(sources)]);
    const suites = { near, all: [...near, ...rest] };
    const measurement = new Measurement({
      hunks,
      checks,
      suites,
      trees,
      links: await Links.among(hunks, change),
      budgetMs,
    });
    await measurement.coverage.findFirstHit();
    return measurement;
  }

  /** Altered code could do anything, and a person who went without a sandbox agreed only to the change as it is. */
  get mayAlter(): boolean {
    return this.checks.every(({ runs }) => runs.result.sandboxed);
  }

  /** Runs the tests that reach these edits of the result. */
  async tryEdits(name: string, edits: FileEdits): Promise<Trial | undefined> {
    return this.mayAlter ? this.trials.run({ name, make: (trees) => trees.edited(edits) }, []) : undefined;
  }

  /** What decides most comes first, since the time may end at any step. */
  async finish(): Promise<void> {
    const { near, all } = this.suites;
    const undoable = this.hunks.filter(({ changes }) => changes !== 'tooling');
    const code = undoable.filter(({ changes }) => changes === 'code');
    for (const hunk of undoable) this.note(hunk, this.undoer.known(this.links.undoneWith(hunk)));
    if (this.mayAlter && this.lacksProof) for (const hunk of code) if (this.lacksProof) await this.empty(hunk);
    if (near.length < all.length)
      await this.undo(
        code.filter((hunk) => this.hasRun(hunk)),
        near,
      );
    await this.coverage.findAllHits();
    for (const hunk of code.filter((one) => this.neverRuns(one)))
      this.note(hunk, { needed: false, note: 'No test runs it.', evidence: [] });
    await this.undo(code, all);
    if (!this.mayAlter) return;
    for (const hunk of this.undoer.unloadable) if (!this.needs.has(hunk)) await this.empty(hunk);
    await this.undoSeparately(code);
    await this.mutate(code);
    await this.undo(undoable, all);
    await this.judgeUnloadable();
  }

  evidenceOf(hunk: ChangedHunk): HunkEvidence {
    const need = this.needs.get(hunk);
    const states = [...hunk.sites].map(([line, site]) => ({ line, ran: this.coverage.hasRun(site) }));
    const isMeasured = states.length > 0 && states.every(({ ran }) => ran !== undefined);
    const unrun = states.filter(({ ran }) => ran === false).map(({ line }) => line);
    return {
      id: hunk.id,
      line: hunk.line,
      hasBehaviour: hasBehaviour(hunk),
      needed: need?.needed ?? null,
      unrun: isMeasured ? unrun.toSorted((a, b) => a - b) : null,
      ran: this.hasRun(hunk) || (isMeasured ? false : null),
      note: need?.note ?? this.whyUnmeasured(hunk),
      evidence: [...(need?.evidence ?? []), ...(states.length > 0 ? this.coverage.evidence : [])],
      survivors: this.survivors.get(hunk) ?? [],
    };
  }

  /** What ran of it, if anything, ran only because its file was loaded. */
  isOnlyLoaded({ sites }: ChangedHunk): boolean {
    return [...sites.values()].every((site) => site.runsOnLoad || this.coverage.hasRun(site) === false);
  }

  private get lacksProof(): boolean {
    const awaits = ({ comparisons, command }: Checked) =>
      command.cannotLoadOnBase || comparisons.some(({ weakness }) => weakness === 'cannot-load');
    return !this.newCodeProof && !this.checks.some(({ proves }) => proves) && this.checks.some(awaits);
  }

  private readonly isRun = (site: Site) => this.coverage.hasRun(site) === true;

  private hasRun({ sites }: ChangedHunk): boolean {
    return [...sites.values()].some(this.isRun);
  }

  private neverRuns(hunk: ChangedHunk): boolean {
    return isAllProbed(hunk) && [...hunk.sites.values()].every((site) => this.coverage.hasRun(site) === false);
  }

  /** A failure that is shown outweighs a pass. */
  private note(hunk: ChangedHunk, need: Need | undefined): void {
    const earlier = this.needs.get(hunk);
    if (need && (!earlier || (need.needed && !earlier.needed))) this.needs.set(hunk, need);
  }

  private async undo(hunks: ChangedHunk[], suites: Suite[]): Promise<void> {
    if (!this.mayAlter) return;
    for (const hunk of hunks.filter((one) => !this.needs.has(one)))
      this.note(hunk, await this.undoer.judge(hunk, suites, suites === this.suites.all));
  }

  private async empty(hunk: ChangedHunk): Promise<void> {
    if (!hunk.file || this.emptied.has(hunk)) return;
    const sites = newFunctions(hunk, this.isRun);
    if (sites.length === 0) return;
    this.emptied.add(hunk);
    await this.weigh(hunk, await tryEmptied(hunk, sites, this.trials, placeOf(hunk)), 'With its new code emptied');
  }

  private async undoSeparately(hunks: ChangedHunk[]): Promise<void> {
    const needed = hunks.filter((hunk) => this.needs.get(hunk)?.needed);
    for (const mutant of needed.flatMap((hunk) => separateEdits(hunk, this.isRun)).slice(0, MOST_SEPARATE_EDITS)) {
      const trial = await this.tryMutant(mutant, 'undone');
      const old = mutant.edit.text.replace(/\s+/g, ' ').trim();
      if (trial?.outcome === 'passes') await this.addSurvivor(mutant, trial, old || '(this edit undone)');
    }
  }

  private tryMutant({ hunk: { diff }, site, line, edit }: Mutant, how: string): Promise<Trial | undefined> {
    const name = `with line ${line} of ${displayPath(diff.path)} ${how}`;
    return this.trials.run({ name, make: (trees) => trees.edited(new Map([[diff.path, [edit]]])) }, [site]);
  }

  private async mutate(hunks: ChangedHunk[]): Promise<void> {
    let counted = 0;
    // A hunk that can be undone unnoticed has said all that its mutants would.
    const worthy = hunks.filter((hunk) => this.needs.get(hunk)?.needed !== false);
    for (const mutant of mutantsOf(worthy, this.isRun).slice(0, MOST_MUTANTS_TRIED)) {
      const { hunk, line } = mutant;
      const trial = await this.tryMutant(mutant, 'mutated');
      await this.weigh(hunk, trial, `With line ${line} mutated`);
      if (trial?.outcome === 'passes') await this.addSurvivor(mutant, trial);
      if (trial && trial.outcome !== 'broken' && ++counted === MUTANTS) return;
    }
  }

  private async addSurvivor(mutant: Mutant, trial: Trial, shownAs?: string): Promise<void> {
    const { redactor } = trial.suite.checked.runner.context;
    const lines = linesOf(mutant);
    const [before, after] = [
      shorten(await redactor.text(lines.before), 200),
      shorten(await redactor.text(shownAs ?? lines.after), 200),
    ];
    const survivor = { line: mutant.line, before, after, evidence: await trial.store() };
    this.survivors.set(mutant.hunk, [...(this.survivors.get(mutant.hunk) ?? []), survivor]);
  }

  private async weigh(hunk: ChangedHunk, trial: Trial | undefined, how: string): Promise<void> {
    if (trial?.outcome === 'passes') this.unnoticed.set(hunk, trial);
    if (!trial || !isNoticed(trial)) return;
    if (!this.needs.get(hunk)?.needed)
      this.note(hunk, { needed: true, note: `${how}, ${failureOf(trial)}.`, evidence: [await trial.store()] });
    if (!this.lacksProof || newTestsFailedBy(trial).length === 0) return;
    const steady = await steadilyFailed(trial, this.trials, this.trees);
    if (steady.length === 0) return;
    const tests = steady.filter((test) => test !== undefined);
    this.newCodeProof = { checked: trial.suite.checked, tests, how: trial.variant.name, evidence: await trial.store() };
  }

  /** The tests cannot load without these hunks, which shows nothing. Their emptied and mutated code decides. */
  private async judgeUnloadable(): Promise<void> {
    const open = () => [...this.undoer.unloadable].filter((hunk) => !this.needs.has(hunk));
    for (const hunk of open()) {
      const trial = this.unnoticed.get(hunk);
      const note = 'The tests load it, and still pass with its code emptied or mutated.';
      if (trial && !this.trials.runs.isSpent) this.note(hunk, { needed: false, note, evidence: [await trial.store()] });
    }
    for (const hunk of open().filter(({ sites }) => sites.size === 0)) {
      const needs = this.links.linkedTo(hunk).flatMap((one) => this.needs.get(one) ?? []);
      const need = needs.find(({ needed }) => needed) ?? needs[0];
      this.note(hunk, need && { ...need, note: `It loads only with another hunk. ${need.note}` });
    }
  }

  private whyUnmeasured(hunk: ChangedHunk): string {
    if (hunk.changes === 'tooling') return 'It sets up tools or dependencies, so it is not undone.';
    if (!this.mayAlter) return 'Altered code runs only in a sandbox.';
    if (this.undoer.unloadable.has(hunk)) return 'Nothing loads without it, and no mutant of it ran.';
    return this.coverage.isDisturbed
      ? 'The tests fail when run in part, or with probes.'
      : 'The time for measuring ran out.';
  }
}
