import { REGISTRIES } from '../../ecosystems/packages/formats.ts';
import type { Severity } from '../../record/finding.ts';
import type { LockPair } from './locks.ts';
import type { Hash, Locked } from '../../ecosystems/packages/package.ts';

export interface Alarm {
  rule: string;
  severity: Severity;
  /** A few words, for a title. */
  label: string;
  sentence: string;
  /** Text of the lockfile that shows it. */
  shownBy?: string;
}

const PUBLIC_HOSTS = new Set(REGISTRIES.flatMap(({ hosts }) => hosts));

export const idOf = ({ name, version }: Locked) => (version ? `${name}@${version}` : name);

export function isNewIn(lock: LockPair, locked: Locked): boolean {
  return !locked.own && !lock.known.get(locked.name)?.some(({ version }) => version === locked.version);
}

/** An address without its revision or version, so that moving to a later one is not a new source. */
export function repositoryOf(source: string): string {
  const address = source.replace(/[#?\s].*|@[^/:@]*$/, '').replace(/(\.git|\/tar\.gz\/\w+)$/, '');
  // The host and the first two folders say whose code it is, and are compared as they are.
  const owner = /^(?:[\w+]+:\/\/)?(?:[^/]*\/){3}/.exec(address)?.[0] ?? address;
  return owner + address.slice(owner.length).replace(/\d+(\.\d+)+/g, '');
}

/** A new file or a stronger algorithm adds a hash. Only one that takes the place of another is a change. */
function replacedHash(before: Hash[], after: Hash[]): Hash | undefined {
  const [old, now] = [before, after].map((hashes) => new Set(hashes.map(({ value }) => value)));
  const lost = new Set(before.filter(({ value }) => !now!.has(value)).map(({ of }) => of));
  return after.find(({ of, value }) => lost.has(of) && !old!.has(value));
}

/** What is suspect about one package of a lockfile, and was not so before. */
export function alarmsOf(lock: LockPair, locked: Locked): Alarm[] {
  if (locked.own || !lock.changed) return [];
  const { source, registry, hashes } = locked;
  const id = idOf(locked);
  const earlier = lock.known.get(locked.name) ?? [];
  // A package from git keeps its version from one commit to the next.
  const twins = earlier.filter((old) => old.version === locked.version && (!old.source || old.source === source));
  const oldHashes = twins.flatMap((twin) => twin.hashes);
  const alarms: Alarm[] = [];

  // Several copies of one version can differ, if one is patched. It is enough to agree with one of them.
  const agrees = twins.some(
    (twin) => twin.hashes.length === hashes.length && twin.hashes.every(({ value }, at) => value === hashes[at]?.value),
  );
  const replaced = agrees ? undefined : replacedHash(oldHashes, hashes);
  if (replaced) {
    const sentence = `The hash of ${id} changed while its version did not, so other code is installed under the same name.`;
    const shownBy = replaced.value;
    alarms.push({
      rule: 'hash-changed',
      severity: 'high',
      label: 'a changed hash at the same version',
      sentence,
      shownBy,
    });
  } else if (!agrees && hashes.length === 0 && oldHashes.length > 0) {
    const sentence = `${id} has lost its hash, so its download is no longer checked.`;
    alarms.push({ rule: 'hash-removed', severity: 'medium', label: 'no hash any more', sentence });
  }
  if (source && !earlier.some((old) => old.source && repositoryOf(old.source) === repositoryOf(source))) {
    const sentence = `${id} comes from ${source}, not from a registry.`;
    alarms.push({ rule: 'source', severity: 'medium', label: 'a git or URL source', sentence, shownBy: source });
  }
  if (lock.base && registry && !lock.registries.has(registry) && !PUBLIC_HOSTS.has(registry)) {
    const sentence = `${id} comes from ${registry}, a host that the lockfile did not use before.`;
    alarms.push({ rule: 'registry', severity: 'medium', label: 'a new registry', sentence, shownBy: registry });
  }
  if (locked.installScript && isNewIn(lock, locked) && !earlier.some((old) => old.installScript)) {
    const sentence = `${id} runs a script when it is installed.`;
    alarms.push({
      rule: 'install-script',
      severity: lock.base ? 'medium' : 'low',
      label: 'an install script',
      sentence,
    });
  }
  return alarms;
}
