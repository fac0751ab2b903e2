import { registryOf } from '../../ecosystems/packages/formats.ts';
import type { DependencyCard } from '../../record/dependency.ts';
import { type Alarm, alarmsOf, idOf, isNewIn, repositoryOf } from './alarms.ts';
import type { Declarations } from './declarations.ts';
import { disagreement } from './in-step.ts';
import { type LockPair, resolveIn } from './locks.ts';
import { type Declared, isLocal, type Locked } from '../../ecosystems/packages/package.ts';

/** What the manifest and the lockfile say about a dependency that the change touches. */
export interface Facts extends Declarations {
  lock: LockPair | undefined;
  lockedBefore: Locked | undefined;
  lockedAfter: Locked | undefined;
  pullsIn: DependencyCard['pullsIn'];
  /** The packages of the lockfile that its card accounts for. */
  explains: Locked[];
  alarms: Alarm[];
}

/** The new packages behind `start`, each with the shortest chain that leads to it. */
function arrivals(lock: LockPair, start: Locked): Map<Locked, string[]> {
  const chains = new Map<Locked, string[]>([[start, []]]);
  for (const [locked, chain] of chains) {
    for (const need of locked.needs) {
      if (!chains.has(need) && isNewIn(lock, need)) chains.set(need, [...chain, locked.name]);
    }
  }
  chains.delete(start);
  return chains;
}

function declaredAlarms(before: Declared[], after: Declared[]): Alarm[] {
  const sources = new Set(before.map(({ source }) => source && repositoryOf(source)));
  const source = after.find((each) => each.source && !sources.has(repositoryOf(each.source)))?.source;
  const aliasOf = after.find((each) => each.aliasOf && !before.some((old) => old.aliasOf === each.aliasOf))?.aliasOf;
  const alarms: Alarm[] = [];
  if (source) {
    const [severity, label] = isLocal(source)
      ? (['low', 'a local source'] as const)
      : (['medium', 'a git or URL source'] as const);
    alarms.push({ rule: 'source', severity, label, sentence: `It comes from ${source}, not from a registry.` });
  }
  if (aliasOf && aliasOf !== after[0]?.name) {
    const sentence = `Its name is an alias: the package that is installed is ${aliasOf}.`;
    alarms.push({ rule: 'alias', severity: before.length > 0 ? 'medium' : 'low', label: 'an alias', sentence });
  }
  return alarms;
}

async function stepAlarms({ manifest, before, after, status }: Declarations, lock: LockPair): Promise<Alarm[]> {
  const alarm = { rule: 'out-of-step', label: 'a lockfile out of step' };
  if (status === 'removed') {
    const stays =
      !lock.changed && registryOf(manifest.ecosystem).allows && resolveIn(lock, 'base', manifest, before[0]!);
    const sentence = `Manifest and lockfile are out of step: ${lock.path} still pins it.`;
    return stays ? [{ ...alarm, severity: 'low', sentence }] : [];
  }
  if (status === 'same' && (!lock.changed || !lock.base || (await disagreement(lock, 'base', manifest, before))))
    return [];
  const sentence = await disagreement(lock, 'result', manifest, after);
  return sentence ? [{ ...alarm, severity: 'medium', sentence }] : [];
}

/** Undefined when the change leaves the dependency as it was. */
export async function factsOf(declarations: Declarations, lock: LockPair | undefined): Promise<Facts | undefined> {
  const { manifest, before, after, status } = declarations;
  const lockedBefore = lock && before[0] && resolveIn(lock, 'base', manifest, before[0])?.locked;
  const lockedAfter = lock && after[0] && resolveIn(lock, 'result', manifest, after[0])?.locked;
  const alarms = declaredAlarms(before, after);
  if (lock && lockedAfter) {
    const sourceIsDeclared = after.some(({ source }) => source);
    alarms.push(...alarmsOf(lock, lockedAfter).filter(({ rule }) => rule !== 'source' || !sourceIsDeclared));
  }
  if (lock) alarms.push(...(await stepAlarms(declarations, lock)));

  const repinned = lockedBefore && lockedAfter && !lockedAfter.own && idOf(lockedBefore) !== idOf(lockedAfter);
  const indirect = (after[0] ?? before[0])?.role === 'indirect' && after.length <= 1;
  if (alarms.length === 0 && (indirect || (status === 'same' && !repinned))) return undefined;

  const arriving = lock && lockedAfter && !lockedAfter.own ? [...arrivals(lock, lockedAfter)] : [];
  return {
    ...declarations,
    lock,
    lockedBefore,
    lockedAfter,
    pullsIn: arriving.map(([{ name, version }, through]) => ({ name, version, through })),
    explains: [...(lockedAfter ? [lockedAfter] : []), ...arriving.map(([locked]) => locked)],
    alarms: [...alarms, ...arriving.flatMap(([locked]) => alarmsOf(lock!, locked))],
  };
}

/** A lockfile without a graph, such as go.sum, still shows what a dependency pulls in when no other one changed. */
export function attributeArrivals(lock: LockPair, cards: Facts[]): void {
  const [only, ...others] = cards.filter(({ status }) => status !== 'removed');
  if (lock.result.recordsNeeds || !only || others.length > 0 || lock.path === only.manifest.path) return;
  const arriving = lock.result.packages.filter((locked) => locked !== only.lockedAfter && isNewIn(lock, locked));
  only.pullsIn = arriving.map(({ name, version }) => ({ name, version, through: [only.name] }));
  only.explains.push(...arriving);
  only.alarms.push(...arriving.flatMap((locked) => alarmsOf(lock, locked)));
}
