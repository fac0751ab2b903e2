import { groupBy } from '../../base/group-by.ts';
import { isTestPath } from '../../ecosystems/test-files.ts';
import type { Ledger } from '../../ledger/ledger.ts';
import { matcher } from '../../policy/patterns.ts';
import { type Audit, MappedFile, type MapSummary } from '../../record/audit.ts';
import type { FileDiff, Omission } from '../../record/change.ts';
import type { LensReport } from '../../record/draft.ts';
import { messageOf } from '../../record/failure.ts';
import type { RepoPath } from '../../record/path.ts';
import { type Redacted, splitLines } from '../../record/text.ts';
import type { FrozenTree, TreeFile } from '../../record/tree.ts';
import type { ReviewContext } from '../../review/context.ts';
import { languageOf } from '../../ecosystems/syntax/language.ts';
import { entriesOf } from './entries.ts';
import { exemptionOf, languageName, obstacleIn } from './file-kinds.ts';
import { importResolver } from '../../ecosystems/syntax/import-resolver.ts';
import { asAdded, gather, TREE_LENSES } from './whole-file.ts';

/** Only so much text is in memory at once, however large the tree. */
const BATCH = { files: 64, bytes: 500_000 };
const LARGEST_SCANNED = 5_000_000;

export const MAP_LENSES = [...TREE_LENSES.map(({ id }) => id), 'trust-boundary'];

export type CodeMap = Map<RepoPath, MappedFile>;

export async function filesInScope(tree: FrozenTree, scope: string[]): Promise<TreeFile[]> {
  const inScope = matcher(scope);
  return (await tree.files()).filter(({ path }) => !scope.length || inScope(path));
}

export async function loadMap({ blobs }: Ledger, { map }: Audit): Promise<CodeMap> {
  const files = MappedFile.array().parse(JSON.parse(await blobs.read(map.blob)));
  return new Map(files.map((file) => [file.path, file]));
}

function* batchesOf(files: TreeFile[]): Generator<TreeFile[]> {
  let [batch, bytes]: [TreeFile[], number] = [[], 0];
  for (const [index, file] of files.entries()) {
    bytes += file.size;
    if (batch.push(file) < BATCH.files && bytes < BATCH.bytes && index < files.length - 1) continue;
    yield batch;
    [batch, bytes] = [[], 0];
  }
}

interface Mapped {
  summary: MapSummary;
  exempt: Omission[];
  /** What each of the map's lenses found. */
  reports: Map<string, LensReport>;
}

/** Reads each file of the scope once, without a model. */
export async function mapTree({ change, session }: ReviewContext): Promise<Mapped> {
  const { assets, signal, brief } = change;
  const tree = change.trees.result;
  // The regular-expression libraries take a while to load, and most commands never need them.
  const { surveyFile } = await import('./trust-boundary.ts');
  const importsOf = importResolver((await tree.files()).map(({ path }) => path));
  const reports = new Map<string, LensReport>(MAP_LENSES.map((id) => [id, { findings: [], inspected: [], gaps: [] }]));
  const [files, exempt, unreadable]: [MappedFile[], Omission[], Omission[]] = [[], [], []];

  /** One file that a lens cannot read must not cost the others. */
  async function attempt(id: string, diffs: FileDiff[], review: () => Promise<LensReport>): Promise<void> {
    const broken = (error: unknown) => {
      signal.throwIfAborted();
      const gaps = diffs.map(({ path }) => ({ path, reason: 'the lens broke off' }));
      reports.get(id)!.incomplete ??= messageOf(error);
      return { findings: [], inspected: [], gaps };
    };
    gather(reports.get(id)!, await review().catch(broken));
  }

  for (const batch of batchesOf(await filesInScope(tree, brief.scope))) {
    const read = await Promise.all(
      batch.map(async ({ path, size }) => [path, size > LARGEST_SCANNED ? '' : await tree.readText(path)] as const),
    );
    const texts = new Map(read);
    const diffs: FileDiff[] = [];
    for (const file of batch) {
      signal.throwIfAborted();
      const { path, size, mode } = file;
      const text = texts.get(path) ?? '';
      const lines = splitLines(text);
      const binary = texts.get(path) === undefined;
      const [why, obstacle] = [exemptionOf(file, binary, session.policy), obstacleIn(file, lines)];
      if (why ?? obstacle) (why ? exempt : unreadable).push({ path, reason: why ?? obstacle! });
      const scanned = !binary && mode !== '120000' && size <= LARGEST_SCANNED;
      const [language, grammar] = scanned ? [languageName(path, text), languageOf(path, text)] : [null];
      const imports = grammar ? importsOf(path, grammar, text) : [];
      const entries = language && !isTestPath(path) ? entriesOf(lines) : [];
      const mapped: MappedFile = { path, language, size, lines: lines.length, imports, entries, sinks: [], units: [] };
      files.push(mapped);
      if (!scanned) continue;
      const diff = asAdded(file, lines);
      diffs.push(diff);
      if (!language) continue;
      await attempt('trust-boundary', [diff], async () => {
        const { report, ...found } = await surveyFile(diff, text, language, assets);
        Object.assign(mapped, found);
        return report;
      });
    }
    const result = { ...tree, readText: async (path: RepoPath) => texts.get(path) ?? tree.readText(path) };
    const nothing = () => Promise.resolve(undefined);
    const trees = { result, base: { id: tree.id, files: () => Promise.resolve([]), read: nothing, readText: nothing } };
    for (const lens of TREE_LENSES) {
      await attempt(lens.id, diffs, async () => {
        const report = await lens.review({ ...change, diffs, trees });
        return { ...report, findings: report.findings.filter((finding) => lens.holds(finding)) };
      });
    }
  }
  return { summary: { ...tally(files), unreadable, blob: await store(files, session) }, exempt, reports };
}

function tally(files: MappedFile[]): Omit<MapSummary, 'blob' | 'unreadable'> {
  const total = (some: MappedFile[], of: (file: MappedFile) => number) => some.reduce((sum, file) => sum + of(file), 0);
  const languages = [...groupBy(files, ({ language }) => language)].flatMap(([language, some]) =>
    language ? { language, files: some.length, lines: total(some, ({ lines }) => lines) } : [],
  );
  return {
    files: files.map(({ path }) => path),
    languages: languages.toSorted((a, b) => b.lines - a.lines),
    imports: total(files, ({ imports }) => imports.length),
    entries: total(files, ({ entries }) => entries.length),
    sinks: total(files, ({ sinks }) => sinks.length),
  };
}

/** The names of functions and routes are all that the map holds of the files' text. */
async function store(files: MappedFile[], { ledger, redactor }: ReviewContext['session']): Promise<string> {
  const units = files.flatMap((file) => file.units);
  const names = (await redactor.text(units.map(({ name }) => name.replace(/\s+/g, ' ')).join('\n'))).split('\n');
  for (const [index, unit] of units.entries()) unit.name = names[index]!;
  return ledger.blobs.put(JSON.stringify(files) as Redacted);
}
