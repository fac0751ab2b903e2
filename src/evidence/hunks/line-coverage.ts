import { lstat, mkdir, readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { groupBy } from '../../base/group-by.ts';
import { editsOf, PROBE_VARIABLE } from '../../ecosystems/syntax/code.ts';
import type { RepoPath } from '../../record/path.ts';
import { splitLines } from '../../record/text.ts';
import type { Scratch } from '../../workspace/scratch.ts';
import type { ChangedHunk } from './changed-code.ts';
import type { Site } from './sites.ts';
import { filesOf, partOf, type Suite } from './suites.ts';
import type { VariantRuns } from './variant-runs.ts';
import type { FileEdits, VariantTrees } from './variant-trees.ts';

/** A folder of its own, which a test's stand-in for the file system does not have. */
const [FOLDER, FILE] = ['countersign-probes', 'ran'];
const MOST_BYTES = 50 * 2 ** 20;
const LOOK_MS = 200;

/** What the probes saw in one suite. */
interface Seen {
  /** The test files that ran each site. Null where that is not known. */
  hits: Map<Site, Set<RepoPath> | null>;
  /** Its tests passed as they do without probes, so a site with no hit never ran. */
  isComplete: boolean;
  /** Its tests pass when run by themselves, so a failure on a variant is the variant's. */
  isUsable: boolean;
  /** The time was spent, so it was ended once a changed line had run. */
  isCut: boolean;
  evidence: string;
}

/** Finds which changed lines the tests run, by probes that are written into a copy of the changed source. */
export class LineCoverage {
  private readonly hunks: ChangedHunk[];
  private readonly sites: Site[];
  private readonly suites: Suite[];
  private readonly trees: VariantTrees;
  private readonly runs: VariantRuns;
  private readonly seen = new Map<Suite, Promise<Seen | undefined>>();
  private readonly settled = new Map<Suite, Seen>();

  constructor(hunks: ChangedHunk[], suites: Suite[], trees: VariantTrees, runs: VariantRuns) {
    this.hunks = hunks;
    this.sites = [...new Set(hunks.flatMap(({ sites }) => [...sites.values()]))];
    this.suites = suites;
    this.trees = trees;
    this.runs = runs;
  }

  /** Runs suites until one reaches the change. Past the budget, the run ends as soon as it does. */
  async findFirstHit(): Promise<void> {
    for (const suite of this.suites) if (this.sites.length > 0 && !this.hasHit()) await this.look(suite, true);
  }

  /** Runs the other suites, while time lasts and some line has not run. */
  async findAllHits(): Promise<void> {
    for (const suite of this.suites) if (this.sites.some((site) => !this.hasRun(site))) await this.look(suite);
  }

  hasHit(): boolean {
    return this.sites.some((site) => this.hasRun(site));
  }

  /** Undefined until a test has run it, or all are known not to. */
  hasRun(site: Site): boolean | undefined {
    if ([...this.settled.values()].some(({ hits }) => hits.has(site))) return true;
    return this.suites.every((suite) => this.settled.get(suite)?.isComplete) ? false : undefined;
  }

  get evidence(): string[] {
    return [...this.settled.values()].map(({ evidence }) => evidence);
  }

  /** Probes made a test fail, or could not report. */
  get isDisturbed(): boolean {
    return this.sites.length > 0 && [...this.settled.values()].some(({ isComplete, isCut }) => !isComplete && !isCut);
  }

  /**
   * The tests of a suite that reach any of the sites. With no sites, any of them may. Null if none does, and undefined
   * if that cannot be told.
   */
  async reaching(suite: Suite, sites: Site[]): Promise<Suite | null | undefined> {
    const seen = await this.look(suite);
    if (!seen?.isUsable) return undefined;
    if (sites.length === 0 || !seen.isComplete) return suite;
    const hit = sites.filter((site) => seen.hits.has(site)).map((site) => seen.hits.get(site));
    if (hit.length === 0) return null;
    if (hit.includes(null)) return suite;
    const files = [...new Set(hit.flatMap((some) => [...some!]))];
    return files.length === suite.files?.length ? suite : ((await partOf(suite, files)) ?? suite);
  }

  private look(suite: Suite, essential = false): Promise<Seen | undefined> {
    if (!this.seen.has(suite)) this.seen.set(suite, this.probe(suite, essential));
    return this.seen.get(suite)!;
  }

  private async probe(suite: Suite, essential: boolean): Promise<Seen | undefined> {
    if (!essential && this.runs.isSpent) return undefined;
    const { runs, runner } = suite.checked;
    // A test's child process may get no variables, so a fixed path is better, where the sandbox has one.
    const hasOwnTmp = runs.result.sandboxed && runner.context.scratch.sandbox.canMount;
    let lines: string[] = [];
    let timer: NodeJS.Timeout | undefined;
    const enough = new AbortController();
    const endAtHit = async (file: string) => {
      if (!this.runs.isSpent) return;
      const hits = this.hitsIn(await linesOf(file).catch(() => []), suite);
      if ([...hits.keys()].some(({ runsOnLoad }) => !runsOnLoad)) enough.abort();
    };
    const watch = async ({ place }: Scratch) => {
      const file = join(place.temp, FOLDER, FILE);
      await rm(join(place.temp, FOLDER), { recursive: true, force: true });
      await mkdir(join(place.temp, FOLDER));
      place.env = { ...place.env, [PROBE_VARIABLE]: file };
      if (essential) timer = setInterval(() => void endAtHit(file), LOOK_MS);
      return async () => void (lines = await linesOf(file));
    };
    const tree = await this.trees.edited(this.probes(hasOwnTmp ? `/tmp/${FOLDER}/${FILE}` : undefined));
    const name = this.sites.length > 0 ? 'with probes on its changed lines' : 'as it is';
    const run = await this.runs
      .run({ tree, name, watch, enough: enough.signal }, suite, { essential })
      .finally(() => clearInterval(timer));
    if (!run) return undefined;
    const isComplete = run.outcome === 'passes';
    const isCut = !isComplete && enough.signal.aborted;
    const plain = async () => this.runs.run({ tree: await this.trees.edited(new Map()), name: 'as it is' }, suite);
    const isUsable = isComplete || (this.sites.length > 0 && (await plain())?.outcome === 'passes');
    const seen = { hits: this.hitsIn(lines, suite), isComplete, isUsable, isCut, evidence: await run.store() };
    this.settled.set(suite, seen);
    return seen;
  }

  private probes(path: string | undefined): FileEdits {
    const numbers = new Map(this.sites.map((site, number) => [site, number]));
    const byFile = groupBy(
      this.hunks.filter(({ sites }) => sites.size > 0),
      ({ file }) => file!,
    );
    return new Map(
      [...byFile].map(([file, hunks], at) => {
        const recorder = { name: `countersignRan${at}`, probes: numbers.size, path };
        const { call, insertions } = file.grammar.code.recording(file.root, recorder);
        const own = [...new Set(hunks.flatMap(({ sites }) => [...sites.values()]))];
        return [file.path, editsOf([...insertions, ...own.map((site) => site.probe(call(numbers.get(site)!)))])];
      }),
    );
  }

  private hitsIn(lines: string[], suite: Suite): Seen['hits'] {
    const hits: Seen['hits'] = new Map();
    const files = filesOf(suite);
    for (const line of new Set(lines)) {
      const [, number, told = ''] = /^(\d+) (.*)$/.exec(line.replaceAll('\\', '/')) ?? [];
      const site = this.sites[Number(number)];
      if (!site) continue;
      const named = told ? files.filter((file) => `/${told}`.endsWith(`/${file}`) || file.endsWith(`/${told}`)) : [];
      const earlier = hits.get(site);
      const isKnown = earlier !== null && named.length > 0 && !site.runsOnLoad;
      hits.set(site, isKnown ? new Set([...(earlier ?? []), ...named]) : null);
    }
    return hits;
  }
}

/** The tests could have put anything there. */
async function linesOf(file: string): Promise<string[]> {
  const found = await lstat(file).catch(() => undefined);
  return found?.isFile() && found.size <= MOST_BYTES ? splitLines(await readFile(file, 'utf8')) : [];
}
