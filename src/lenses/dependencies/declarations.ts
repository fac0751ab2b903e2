import { groupBy } from '../../base/group-by.ts';
import { type Omission, pathOnSide, type Side } from '../../record/change.ts';
import type { RepoPath } from '../../record/path.ts';
import type { ChangeUnderReview } from '../lens.ts';
import { manifestFormat, readFormat } from '../../ecosystems/packages/formats.ts';
import { findImports } from './imports.ts';
import type { Declared, Manifest, Role } from '../../ecosystems/packages/package.ts';

type Change = Pick<ChangeUnderReview, 'diffs' | 'trees'>;

/** A manifest on both sides of a change. A side that lacks the file declares nothing. */
export interface ManifestPair extends Record<Side, Manifest> {
  path: RepoPath;
  basePath: RepoPath;
  ecosystem: string;
}

/** All that one manifest says about one name, before and after. The most telling declaration comes first. */
export interface Declarations {
  manifest: ManifestPair;
  name: string;
  before: Declared[];
  after: Declared[];
  status: 'added' | 'changed' | 'removed' | 'same';
}

export async function readManifestPair(
  { trees }: Change,
  path: RepoPath,
  oldPath = path,
): Promise<ManifestPair | Omission | undefined> {
  const format = manifestFormat(path);
  if (!format) return undefined;
  const [base, result] = await Promise.all([
    manifestFormat(oldPath) === format ? readFormat(trees.base, oldPath, format) : undefined,
    readFormat(trees.result, path, format),
  ]);
  if (result && 'problem' in result) return { path, reason: result.problem };
  if (base && 'problem' in base) return { path, reason: `before the change, ${base.problem}`, earlier: true };
  const nothing = { declared: [] };
  return {
    path,
    basePath: oldPath,
    ecosystem: format.ecosystem,
    base: base?.content ?? nothing,
    result: result?.content ?? nothing,
  };
}

/** `go get` marks a module as indirect until `go mod tidy` has seen the code that imports it. */
async function promoteImported(change: Change, manifest: ManifestPair): Promise<void> {
  const known = new Set(manifest.base.declared.map(({ name }) => name));
  const fresh = manifest.result.declared.filter(({ name, role }) => role === 'indirect' && !known.has(name));
  if (fresh.length === 0) return;
  const paths = change.diffs.map(({ path }) => path);
  const names = manifest.result.declared.map(({ name }) => name);
  const { found } = await findImports(change.trees.result, paths, manifest.ecosystem, names);
  for (const declared of fresh) if (found.get(declared.name)?.length) declared.role = 'runtime';
}

export async function changedManifests(change: Change): Promise<{ manifests: ManifestPair[]; gaps: Omission[] }> {
  const manifests: ManifestPair[] = [];
  const gaps: Omission[] = [];
  for (const diff of change.diffs) {
    const pair = await readManifestPair(change, diff.path, pathOnSide(diff, 'base'));
    if (!pair) continue;
    if ('reason' in pair) {
      gaps.push(pair);
    } else {
      await promoteImported(change, pair);
      manifests.push(pair);
    }
  }
  return { manifests, gaps };
}

const ROLE_ORDER: Role[] = ['runtime', 'development', 'build', 'peer', 'indirect', 'override'];

function byName({ declared }: Manifest): Map<string, Declared[]> {
  const ranked = declared.toSorted((a, b) => ROLE_ORDER.indexOf(a.role) - ROLE_ORDER.indexOf(b.role));
  return groupBy(ranked, ({ name }) => name);
}

const isDirect = ({ role }: Declared) => role !== 'override' && role !== 'indirect';
const meaningOf = (all: Declared[]) =>
  [...new Set(all.map(({ role, spec, aliasOf }) => `${role} ${spec} ${aliasOf}`))].toSorted().join();

/** Compares each name of each manifest. A name that leaves one manifest and enters another has moved, and is not new. */
export function compareManifests(manifests: ManifestPair[]): Declarations[] {
  const all = manifests.flatMap((manifest) => {
    const [base, result] = [byName(manifest.base), byName(manifest.result)];
    return [...new Set([...result.keys(), ...base.keys()])].map((name) => ({
      manifest,
      name,
      before: base.get(name) ?? [],
      after: result.get(name) ?? [],
    }));
  });
  const keyOf = ({ manifest, name }: (typeof all)[number]) => `${manifest.ecosystem} ${name}`;
  const departed = new Map(all.filter(({ after }) => after.length === 0).map((each) => [keyOf(each), each.before]));
  const arrived = new Set(all.filter(({ before }) => before.length === 0).map(keyOf));
  return all.flatMap((each): Declarations | [] => {
    const { after } = each;
    if (after.length === 0) return arrived.has(keyOf(each)) ? [] : { ...each, status: 'removed' };
    const before = each.before.length > 0 ? each.before : (departed.get(keyOf(each)) ?? []);
    if (after.some(isDirect) && !before.some(isDirect)) return { ...each, status: 'added' };
    return { ...each, before, status: meaningOf(before) === meaningOf(after) ? 'same' : 'changed' };
  });
}
