import { type FileDiff, type Omission, pathOnSide } from '../../record/change.ts';
import type { DraftFinding, LensReport } from '../../record/draft.ts';
import type { RepoPath } from '../../record/path.ts';
import type { ChangeUnderReview, StaticLens } from '../lens.ts';
import { cardFinding } from './card.ts';
import { changedManifests, compareManifests, type ManifestPair, readManifestPair } from './declarations.ts';
import { attributeArrivals, type Facts, factsOf } from './facts.ts';
import {
  isRequirements,
  lockfileFormat,
  manifestFormat,
  UNREAD_FORMAT,
  VENDORED,
} from '../../ecosystems/packages/formats.ts';
import { findImports } from './imports.ts';
import { lockFindings } from './lock-findings.ts';
import { folderOf, type LockPair, openLocks, resolveIn } from './locks.ts';

/** Findings on files as a whole: a lockfile that is gone, and a format that has no reader. */
function fileFindings(diffs: FileDiff[]): DraftFinding[] {
  const replaced = new Set(
    diffs
      .filter(({ path, status }) => (status !== 'deleted' ? lockfileFormat(path) : manifestFormat(path)))
      .map(({ path }) => folderOf(path)),
  );
  return diffs.flatMap((diff): DraftFinding[] => {
    const { path } = diff;
    const where = { path, line: null, citations: [{ kind: 'file' as const, path }] };
    const oldPath = pathOnSide(diff, 'base') ?? '';
    if (lockfileFormat(oldPath) && !isRequirements(oldPath) && !lockfileFormat(pathOnSide(diff, 'result') ?? '')) {
      const detail = `${oldPath} no longer pins the versions and hashes of what is installed.`;
      const severity = replaced.has(folderOf(oldPath)) ? 'info' : 'medium';
      return [{ ...where, rule: 'lockfile-removed', severity, title: 'A lockfile is removed', detail }];
    }
    if (!UNREAD_FORMAT.test(path) || VENDORED.test(path)) return [];
    const detail = `${path} can declare dependencies in a format that this lens does not read. Read its diff.`;
    return [{ ...where, rule: 'format-not-read', severity: 'low', title: 'Dependencies may have changed', detail }];
  });
}

/** Unchanged manifests whose versions a changed lockfile may have moved. */
async function manifestsBelow(
  change: ChangeUnderReview,
  paths: RepoPath[],
  locks: LockPair[],
): Promise<ManifestPair[]> {
  const changed = new Set(change.diffs.map(({ path }) => path));
  const scopes = new Set(locks.map(({ path }) => `${lockfileFormat(path)?.ecosystem} ${folderOf(path)}`));
  const isBelow = (ecosystem: string, folder: string): boolean =>
    scopes.has(`${ecosystem} ${folder}`) || (folder !== '' && isBelow(ecosystem, folderOf(folder)));
  const found: ManifestPair[] = [];
  for (const path of locks.length > 0 ? paths : []) {
    const format = manifestFormat(path);
    if (!format || changed.has(path) || !isBelow(format.ecosystem, folderOf(path))) continue;
    const pair = await readManifestPair(change, path);
    if (pair && !('reason' in pair)) found.push(pair);
  }
  return found;
}

async function cardFindings(change: ChangeUnderReview, paths: RepoPath[], cards: Facts[]): Promise<DraftFinding[]> {
  const changedFirst = [...new Set([...change.diffs.map(({ path }) => path), ...paths])];
  const findings: DraftFinding[] = [];
  for (const ecosystem of new Set(cards.map(({ manifest }) => manifest.ecosystem))) {
    change.signal.throwIfAborted();
    const own = cards.filter(({ manifest }) => manifest.ecosystem === ecosystem);
    const names = [...new Set(own.map(({ name }) => name))];
    const imports = await findImports(change.trees.result, changedFirst, ecosystem, names);
    for (const facts of own) findings.push(cardFinding(facts, imports, change.trees.result.id));
  }
  return findings;
}

async function review(change: ChangeUnderReview): Promise<LensReport> {
  const subject = change.diffs.filter(({ path }) => manifestFormat(path) ?? lockfileFormat(path));
  const findings = fileFindings(change.diffs);
  if (subject.length === 0) return { findings, inspected: [], gaps: [] };

  const paths = (await change.trees.result.files()).map(({ path }) => path);
  const changed = await changedManifests(change);
  const gaps = new Map<RepoPath, Omission>(changed.gaps.map((gap) => [gap.path, gap]));
  const locks = openLocks(change, paths);
  const changedLocks: LockPair[] = [];
  for (const { path } of subject.filter((diff) => diff.status !== 'deleted' && lockfileFormat(diff.path))) {
    change.signal.throwIfAborted();
    const lock = await locks.read(path);
    if ('reason' in lock) gaps.set(path, lock);
    else changedLocks.push(lock);
  }

  const manifests = [...changed.manifests, ...(await manifestsBelow(change, paths, changedLocks))];
  const lockOf = new Map<ManifestPair, LockPair>();
  for (const manifest of manifests) {
    const lock = await locks.of(manifest);
    if (lock && !('reason' in lock)) lockOf.set(manifest, lock);
    else if (lock && !gaps.has(lock.path) && changed.manifests.includes(manifest)) {
      gaps.set(manifest.path, {
        path: manifest.path,
        reason: `its lockfile ${lock.path} is unreadable: ${lock.reason}`,
        earlier: true,
      });
    }
  }

  const cards: Facts[] = [];
  for (const declarations of compareManifests(manifests)) {
    const facts = await factsOf(declarations, lockOf.get(declarations.manifest));
    if (facts) cards.push(facts);
  }
  for (const lock of changedLocks) {
    const own = cards.filter((facts) => facts.lock === lock);
    attributeArrivals(lock, own);
    const wanted = manifests
      .filter((manifest) => lockOf.get(manifest) === lock)
      .flatMap((manifest) =>
        manifest.result.declared.flatMap((each) => resolveIn(lock, 'result', manifest, each)?.locked ?? []),
      );
    findings.push(...lockFindings(lock, new Set(own.flatMap(({ explains }) => explains)), wanted));
  }

  return {
    findings: [...(await cardFindings(change, paths, cards)), ...findings],
    inspected: subject.map(({ path }) => path).filter((path) => !gaps.has(path)),
    gaps: [...gaps.values()],
  };
}

export const dependenciesLens: StaticLens = { id: 'dependencies', review };
