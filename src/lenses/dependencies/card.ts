import { registryOf } from '../../ecosystems/packages/formats.ts';
import { isTestPath } from '../../ecosystems/test-files.ts';
import type { Side, TreeId } from '../../record/change.ts';
import type { DependencyCard } from '../../record/dependency.ts';
import type { DraftCitation, DraftFinding } from '../../record/draft.ts';
import { Severity } from '../../record/finding.ts';
import { count, nameSome } from '../../record/text.ts';
import { worstFirst } from '../worst-first.ts';
import { isNewIn } from './alarms.ts';
import type { Facts } from './facts.ts';
import type { Import, Imports } from './imports.ts';
import { folderOf } from './locks.ts';
import type { Declared, Locked } from '../../ecosystems/packages/package.ts';
import { lineInLock } from './lock-findings.ts';

const MOST_IMPORTS = 20;

function versionOf(declared: Declared[], locked: Locked | undefined): string | null {
  if (declared.length === 0) return null;
  const specs = [...new Set(declared.map(({ spec, role }) => (role === 'override' ? `overridden to ${spec}` : spec)))];
  const written = specs.join(', ');
  const pinned = locked && !locked.own && locked.version;
  return pinned && written.replace(/^=+/, '') !== pinned ? `${written} (locked at ${pinned})` : written;
}

function importsOf({ name, manifest }: Facts, imports: Imports): Import[] {
  const folder = registryOf(manifest.ecosystem).imports.anywhere ? '' : folderOf(manifest.path);
  return (imports.found.get(name) ?? []).filter(({ path }) => !folder || path.startsWith(`${folder}/`));
}

/** What the card cannot know. Silence must not read as an all-clear. */
function limitsOf(
  { lock, lockedAfter, manifest, status, pullsIn }: Facts,
  importers: number,
  imports: Imports,
): string[] {
  const notes: string[] = [];
  if (!imports.complete) notes.push('The repository is large, so not every source file was searched for imports.');
  if (importers > MOST_IMPORTS) notes.push(`${count(importers - MOST_IMPORTS, 'more file')} import it.`);
  const { caveat } = registryOf(manifest.ecosystem).imports;
  if (importers === 0 && caveat) notes.push(caveat);
  if (status === 'removed') return notes;
  if (!lock || !lockedAfter)
    return [...notes, 'No lockfile pins it, so what it pulls in and runs on install is not known.'];
  if (!lock.result.recordsNeeds && pullsIn.length === 0) notes.push(`${lock.path} does not record what it pulls in.`);
  if (!lock.result.recordsInstallScripts) notes.push(`${lock.path} does not record install scripts.`);
  return notes;
}

function cardText(card: DependencyCard, roles: string): string {
  const places = card.importedAt.map(({ path, line }) => `  ${path}:${line}`);
  const arrivals = card.pullsIn.map(
    ({ name, version, through }) => `  ${name} ${version}, through ${through.join(' > ')}`,
  );
  return [
    `${card.name} (${card.ecosystem}, ${roles}) in ${card.manifest}`,
    `Before: ${card.before ?? 'absent'}`,
    `After: ${card.after ?? 'absent'}`,
    `Licence: ${card.licence ?? 'not known'}`,
    ...(places.length > 0 ? ['Imported at:', ...places] : ['No import of it was found.']),
    ...(arrivals.length > 0 ? ['Pulls in:', ...arrivals] : []),
    ...card.warnings.map((warning) => `Warning: ${warning}`),
    ...(card.notes ?? []),
  ].join('\n');
}

function severityOf(
  { status, before, after, alarms, manifest, lock, lockedAfter }: Facts,
  imported: boolean,
): Severity {
  const has = (declared: Declared[], role: Declared['role']) => declared.some((each) => each.role === role);
  const gains = (role: Declared['role']) => has(after, role) && !has(before, role);
  const levels = new Set(alarms.map(({ severity }) => severity));
  // A package that the lockfile already installs, or that is part of the repository, brings no new code.
  const bringsCode = !lock?.base || !lockedAfter || isNewIn(lock, lockedAfter);
  const shipped = gains('runtime') && !isTestPath(manifest.path) && !isTooling(manifest.path);
  if (status === 'added') levels.add(shipped && bringsCode ? 'medium' : 'low');
  if (gains('runtime') || gains('override') || (status === 'removed' && imported)) levels.add('low');
  return Severity.options.find((level) => levels.has(level)) ?? 'info';
}

/** A manifest for development, documentation or examples: what it adds is not shipped. */
function isTooling(path: string): boolean {
  return /(^|[/_.-])(dev|docs?|tests?|lint|ci|examples?|benchmarks?)([/_.-])/.test(path);
}

function titleOf({ name, status, alarms }: Facts, { before, after }: DependencyCard): string {
  const [first] = alarms.toSorted(worstFirst);
  const trouble = first ? `, with ${first.label}` : '';
  if (status === 'added') return `New dependency ${name}${trouble}`;
  if (status === 'removed') return `Dependency ${name} removed${trouble}`;
  if (first || before === after || before === null) return `Dependency ${name} changed${trouble}`;
  return `Dependency ${name} changed from ${before} to ${after}`;
}

/** The finding for one dependency, with its card as evidence. */
export function cardFinding(facts: Facts, imports: Imports, tree: TreeId): DraftFinding {
  const { name, manifest, before, after, status, lock, lockedAfter, pullsIn, alarms } = facts;
  const importers = importsOf(facts, imports);
  const card: DependencyCard = {
    name,
    ecosystem: manifest.ecosystem,
    manifest: manifest.path,
    before: versionOf(before, facts.lockedBefore),
    after: versionOf(after, lockedAfter),
    importedAt: importers.slice(0, MOST_IMPORTS),
    pullsIn,
    licence: lockedAfter?.licence ?? null,
    warnings: alarms.map(({ sentence }) => sentence),
    notes: limitsOf(facts, importers.length, imports),
  };
  const rolesOf = (declared: Declared[]) => [...new Set(declared.map(({ role }) => role))].join(' and ');
  const roles = rolesOf(status === 'removed' ? before : after);

  const isFresh = (each: Declared) => !before.some(({ spec, role }) => spec === each.spec && role === each.role);
  const side: Side = status === 'removed' ? 'base' : 'result';
  const { line } = (after.find(isFresh) ?? after[0] ?? before[0])!;
  const path = side === 'base' ? manifest.basePath : manifest.path;
  const places: (DraftCitation & { kind: 'code' })[] = [{ kind: 'code', side, path, start: line, end: line }];
  if (lock?.changed && lockedAfter && lock.path !== manifest.path) {
    const start = lineInLock(lock, lockedAfter, alarms[0]?.shownBy);
    places[status === 'same' ? 'unshift' : 'push']({ kind: 'code', side, path: lock.path, start, end: start });
  }

  const detail = [
    status === 'changed' && before.length > 0 && rolesOf(before) !== roles
      ? `It was a ${rolesOf(before)} dependency.`
      : '',
    `${status === 'removed' ? 'It was' : 'It is'} declared for ${roles} use, at ${card.after ?? card.before}.`,
    importers.length > 0
      ? `It is ${status === 'removed' ? 'still ' : ''}imported in ${nameSome(
          importers.map((each) => each.path),
          3,
        )}.`
      : 'No import of it was found.',
    pullsIn.length > 0
      ? `It pulls in ${count(pullsIn.length, 'package')}: ${nameSome(pullsIn.map((each) => each.name))}.`
      : '',
    ...card.warnings.slice(0, 5),
  ];
  return {
    rule: `dependency-${status === 'same' ? 'changed' : status}`,
    severity: severityOf(facts, importers.length > 0),
    title: titleOf(facts, card),
    detail: detail.filter(Boolean).join(' '),
    path: status === 'removed' ? manifest.path : places[0]!.path,
    line: places[0]!.start,
    citations: [
      {
        kind: 'derived',
        evidence: { kind: 'dependency', tree, title: `Dependency ${name}`, card },
        text: cardText(card, roles),
      },
      ...places,
    ],
  };
}
