/** Decides what a scratch gets of the checkout's ignored files. */
import { realpathSync } from 'node:fs';
import { delimiter, join, posix, resolve } from 'node:path';
import { childOf, isWithin, namesIn, parentOf, parentsOf, pathUnder, statOf } from '../../base/files.ts';
import { ECOSYSTEMS } from '../../ecosystems/ecosystems.ts';
import type { Build, BuildFolder, Role } from '../../ecosystems/environment.ts';
import { isProse } from '../../ecosystems/projects.ts';
import { FOLDER } from '../../git/raw-diff.ts';
import { entryFinder } from '../../git/tree-objects.ts';
import type { Omission, TreeId } from '../../record/change.ts';
import { displayPath, type RepoPath } from '../../record/path.ts';
import type { DependencyFolder } from '../dependencies/find.ts';
import type { ComparedProject } from '../dependencies/project.ts';
import type { Workspace } from '../workspace.ts';
import { type Contents, contentsOf, smallText } from './contents.ts';
import { changedInput, isBuilt, isCode } from './generated.ts';
import { documentedInput, generatorScript } from './generator-script.ts';
import { valuesIn } from './include.ts';
import { findReferences, UNREFERENCED } from './references.ts';
import { holdsSecret, saysGenerated, secretsAmong, soundsPrivate } from './secrets.ts';

/** An ignored file or folder that a scratch gets. */
export interface Supplied extends Contents {
  path: RepoPath;
  /** The possible secrets in it, which stay out. */
  without: RepoPath[];
  /** Set where a builder judges what is stale. */
  buildFolder?: BuildFolder;
  /** Data that only the sources name may be somebody's uploads or records, so no agent gets it. */
  checksOnly?: boolean;
}

export interface IgnoredPlan {
  packages: DependencyFolder[];
  supplied: Supplied[];
  /** Output that was built from another tree, which nothing may bring in. */
  stale: { path: RepoPath; build?: Build }[];
  withheld: Omission[];
}

interface Planning extends IgnoredPlan {
  ws: Workspace;
  project: ComparedProject;
  hidden(path: RepoPath): boolean;
}

const MAY_BE_SECRET = 'ignored in the checkout, and may hold a secret';
const NOT_NEEDED =
  /(^|\/)(\.DS_Store|Thumbs\.db|\.idea|\.vscode|\.cache|coverage|[^/]+\.(log|sw[op]|orig|rej)|[^/]+~)$/;

export function buildFolderOf(path: RepoPath, disk: string, manifests: RepoPath[]): BuildFolder | undefined {
  if (!statOf(disk, path)?.isDirectory()) return undefined;
  return ECOSYSTEMS.map(({ environment }) => environment.buildFolder?.(path, disk, manifests)).find(Boolean);
}

/** `listing` is git's, and `taken` are the folders of packages that the scratch gets already. */
export async function planIgnored(
  ws: Workspace,
  project: ComparedProject,
  {
    listing,
    taken,
    base,
    hidden,
  }: { listing: RepoPath[]; taken: RepoPath[]; base: TreeId; hidden: Planning['hidden'] },
): Promise<IgnoredPlan> {
  const plan: Planning = { packages: [], supplied: [], stale: [], withheld: [], ws, project, hidden };
  const unknown: { path: RepoPath; isFolder: boolean; generated: boolean }[] = [];
  for (const path of await candidates(ws, project, listing, taken)) {
    const isFolder = statOf(ws.root, path)?.isDirectory() ?? false;
    const buildFolder = buildFolderOf(path, ws.root, project.manifests);
    const known = buildFolder ? undefined : await roleOf(path, project);
    if (known?.role.kind === 'packages' && isFolder) addPackages(plan, path, known.ecosystem);
    else if (hidden(path)) withhold(plan, path, MAY_BE_SECRET);
    else if (buildFolder) await supply(plan, path, { buildFolder });
    else if (known && known.role.kind !== 'generated') await follow(plan, path, known.role);
    else if (!NOT_NEEDED.test(path)) unknown.push({ path, isFolder, generated: known !== undefined });
  }
  const references = await findReferences(ws, base, unknown);
  for (const [at, entry] of unknown.entries()) await judgeUnknown(plan, entry, references[at]!);
  withholdCopiesOfSecrets(plan);
  const { packages, supplied, stale, withheld } = plan;
  return { packages, supplied, stale, withheld };
}

/** The outermost ignored paths that the tree leaves free, in folders that it has. */
async function candidates(ws: Workspace, project: ComparedProject, listing: RepoPath[], taken: RepoPath[]) {
  const inTree = entryFinder(ws.store, project.tree.id);
  const skipped = [...taken, pathUnder(ws.root, ws.home) ?? []].flat();
  const all = new Set(listing.map((entry) => entry.replace(/\/$/, '')));
  const outermost = [...all].filter((path) => !parentsOf(path).some((folder) => all.has(folder)));
  const found: RepoPath[] = [];
  async function visit(path: RepoPath): Promise<void> {
    if (skipped.some((one) => isWithin(path, one)) || posix.basename(path) === '.git') return;
    const entry = await inTree(path);
    if (!entry && !skipped.some((one) => isWithin(one, path))) found.push(path);
    else if ((!entry || entry.mode === FOLDER) && statOf(ws.root, path)?.isDirectory())
      for (const name of namesIn(ws.root, path)) await visit(childOf(path, name));
  }
  for (const path of outermost) {
    if (parentOf(path) === '' || (await inTree(parentOf(path)))?.mode === FOLDER) await visit(path);
  }
  return found;
}

async function roleOf(
  path: RepoPath,
  project: ComparedProject,
): Promise<{ ecosystem: string; role: Role } | undefined> {
  for (const { id, environment } of ECOSYSTEMS) {
    const role = await environment.recognise?.(path, project);
    if (role) return { ecosystem: id, role };
  }
  return undefined;
}

function withhold({ withheld }: Planning, path: RepoPath, reason: string): void {
  withheld.push({ path, reason, ignored: true });
}

function addPackages({ ws, packages }: Planning, path: RepoPath, ecosystem?: string): void {
  packages.push({ ecosystem, path, source: realpathSync(join(ws.root, path)), origin: ws.root });
}

async function follow(plan: Planning, path: RepoPath, role: Role): Promise<void> {
  if (role.kind === 'unneeded') return;
  if (role.kind === 'output' && role.stale) return markStale(plan, path, role.build);
  // A lockfile's addresses and a tool's settings may hold a login.
  const isSetting = role.kind === 'metadata' && !/lock|\.sum$|\.egg-info$/.test(path) && /(^|\/)\.[^/]+$/.test(path);
  const { root } = plan.ws;
  if (role.kind === 'metadata' && /:\/\/[^\s/:@]+:[^\s/@]+@/.test(smallText(root, path) ?? ''))
    return withhold(plan, path, MAY_BE_SECRET);
  await supply(plan, path, { search: isSetting });
}

function markStale(plan: Planning, path: RepoPath, build: Build | undefined, input?: RepoPath): void {
  plan.stale.push({ path, build });
  const from = input === undefined ? 'other sources' : `another version of ${displayPath(input)}`;
  if (!build) withhold(plan, path, `ignored in the checkout, and may be built from ${from}`);
}

async function supply(
  plan: Planning,
  path: RepoPath,
  { search = false, ...more }: Pick<Supplied, 'buildFolder' | 'checksOnly'> & { search?: boolean },
  known?: Contents,
): Promise<void> {
  const { root } = plan.ws;
  const contents = known ?? (await contentsOf(root, path));
  if (!contents) return withhold(plan, path, 'ignored in the checkout, and too large to search for secrets');
  // Asking the policy about every file of a build folder would take seconds.
  const suspects = contents.isSmall
    ? contents.files
    : contents.files.filter(
        (file) => /env|key|\.p\w+$|jks|id_|rc$|\.git|credentials/i.test(posix.basename(file)) || !more.buildFolder,
      );
  const hidden = suspects.filter((file) => plan.hidden(file) || posix.basename(file) === '.git');
  const without = [...new Set([...hidden, ...(search ? await secretsAmong(root, path, contents.files) : [])])];
  if (!more.buildFolder) for (const file of without) withhold(plan, file, MAY_BE_SECRET);
  if (!without.includes(path)) plan.supplied.push({ ...contents, path, without, ...more });
}

async function judgeUnknown(
  plan: Planning,
  { path, isFolder, generated }: { path: RepoPath; isFolder: boolean; generated: boolean },
  referrers: RepoPath[],
): Promise<void> {
  const { project, ws } = plan;
  const isOnPath = (process.env.PATH ?? '')
    .split(delimiter)
    .some((folder) => folder && pathUnder(join(ws.root, path), resolve(ws.root, folder)) !== undefined);
  const isMarked = !isFolder && isCode(path) && saysGenerated(smallText(ws.root, path));
  if (!generated && !isMarked && !isOnPath) {
    if (soundsPrivate(path)) return withhold(plan, path, MAY_BE_SECRET);
    if (referrers.length === 0) return withhold(plan, path, UNREFERENCED);
  }
  const contents = await contentsOf(ws.root, path);
  const { files = [] } = contents ?? {};
  if (!isFolder && (await holdsSecret(ws.root, path))) return withhold(plan, path, MAY_BE_SECRET);

  const built = !generated && isBuilt(ws.root, path, files);
  // A tool that was installed there is named by no build script.
  const isTool = built && isOnPath && !referrers.some((file) => project.manifests.includes(file));
  if (isTool) return addPackages(plan, path);
  const writer = await generatorScript(files, referrers, project);
  const input =
    (await changedInput({ files, referrers, built, writer }, project)) ?? (await documentedInput(files, project));
  if (input !== undefined) {
    const isLoaded = !built || referrers.some((file) => !isProse(file) && (isCode(file) || project.isTest(file)));
    const builds = isLoaded
      ? ECOSYSTEMS.flatMap(({ environment }) => environment.generator?.(path, project) ?? [])
      : [];
    // A Makefile's rule names the very file, so it comes before a package's script.
    const build = (await Promise.all(builds)).findLast(Boolean) ?? (isLoaded ? writer?.build : undefined);
    return markStale(plan, path, build, input);
  }
  const checksOnly = !generated && !built && !files.some(isCode) && !referrers.some((file) => project.isTest(file));
  await supply(plan, path, { search: isFolder, checksOnly }, contents);
}

/** A build copies settings files into its output, and writes their values into bundles. */
function withholdCopiesOfSecrets({ ws, withheld, supplied }: Planning): void {
  const secrets = withheld.filter(({ reason }) => reason === MAY_BE_SECRET).map(({ path }) => path);
  if (secrets.length === 0) return;
  const texts = secrets.map((path) => smallText(ws.root, path) ?? '');
  const values = texts
    .flatMap(valuesIn)
    .filter((value) => value.length >= 12 && /\d/.test(value) && /^[^\s/]+$/.test(value));
  const names = new Map(secrets.map((path, at) => [posix.basename(path), texts[at]]));
  for (const entry of supplied.filter(({ files, path }) => files[0] !== path)) {
    const isCopy = (file: RepoPath) => {
      const isNamesake = names.has(posix.basename(file));
      const text = isNamesake || (entry.isSmall && values.length > 0) ? smallText(ws.root, file) : undefined;
      return (
        text !== undefined &&
        ((isNamesake && text === names.get(posix.basename(file))) || values.some((value) => text.includes(value)))
      );
    };
    const copies = entry.files.filter((file) => !entry.without.includes(file) && isCopy(file));
    entry.without.push(...copies);
    if (!entry.buildFolder) withheld.push(...copies.map((path) => ({ path, reason: MAY_BE_SECRET, ignored: true })));
  }
}
