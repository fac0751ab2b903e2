import * as z from 'zod';
import type { Locked, Lockfile } from '../../packages/package.ts';
import { splitAtVersion } from './descriptor.ts';
import { integrityHashes, originOf } from './tarball.ts';

const Ranges = z.record(z.string(), z.string()).optional();

const Entry = z.object({
  name: z.string().optional(),
  version: z.string().optional(),
  resolved: z.string().optional().catch(undefined),
  integrity: z.string().optional(),
  link: z.boolean().optional(),
  hasInstallScript: z.boolean().optional(),
  license: z.string().optional().catch(undefined),
  dependencies: Ranges,
  optionalDependencies: Ranges,
  peerDependencies: Ranges,
  devDependencies: Ranges,
});
type Entry = z.infer<typeof Entry>;

/** Version 1 nests packages as they lie on disk, and puts an alias or an address in `version`. */
const Nested = Entry.pick({ version: true, resolved: true, integrity: true }).extend({
  requires: Ranges,
  dependencies: z.unknown().optional(),
});

const NpmLock = z.object({
  lockfileVersion: z.number(),
  packages: z.record(z.string(), Entry).optional(),
  dependencies: z.unknown().optional(),
});

const MODULES = 'node_modules/';

function flatten(nested: unknown, parent: string): [string, Entry][] {
  return Object.entries(z.record(z.string(), Nested).parse(nested ?? {})).flatMap(([key, old]) => {
    const [name, version = ''] = old.version?.startsWith('npm:')
      ? splitAtVersion(old.version.slice('npm:'.length))
      : [key, old.version];
    const resolved = version.includes(':') ? version : old.resolved;
    const entry = { name, version, resolved, integrity: old.integrity, dependencies: old.requires };
    return [[parent + MODULES + key, entry], ...flatten(old.dependencies, `${parent}${MODULES}${key}/`)];
  });
}

const rangesOf = (entry: Entry | undefined) => ({
  ...entry?.peerDependencies,
  ...entry?.dependencies,
  ...entry?.optionalDependencies,
  ...entry?.devDependencies,
});

export function read(text: string): Lockfile {
  const lock = NpmLock.parse(JSON.parse(text));
  const entries = new Map(lock.packages ? Object.entries(lock.packages) : flatten(lock.dependencies, ''));
  const byFolder = new Map<string, Locked>();
  for (const [folder, entry] of entries) {
    const installedAt = folder.lastIndexOf(MODULES);
    const { name = installedAt < 0 ? folder : folder.slice(installedAt + MODULES.length), version = '' } = entry;
    byFolder.set(folder, {
      name,
      version,
      hashes: integrityHashes(entry.integrity),
      needs: [],
      installScript: entry.hasInstallScript,
      licence: entry.license,
      ...(installedAt < 0 || entry.link ? { own: true } : originOf(name, version, entry.resolved)),
    });
  }

  /** Node's look-up: the nearest `node_modules` on the way up. */
  function visibleFrom(folder: string, name: string): Locked | undefined {
    const found = byFolder.get(folder ? `${folder}/${MODULES}${name}` : MODULES + name);
    return found ?? (folder ? visibleFrom(folder.slice(0, Math.max(0, folder.lastIndexOf('/'))), name) : undefined);
  }
  for (const [folder, locked] of byFolder) {
    locked.needs = Object.keys(rangesOf(entries.get(folder))).flatMap((name) => visibleFrom(folder, name) ?? []);
  }

  return {
    packages: [...byFolder.values()],
    recordsNeeds: true,
    recordsInstallScripts: lock.packages !== undefined,
    resolve({ folder }, { name, role }) {
      const locked = visibleFrom(folder, name);
      if (!lock.packages) return folder || !locked ? undefined : { locked };
      const entry = entries.get(folder);
      const sections = [entry?.optionalDependencies, entry?.dependencies, entry?.devDependencies];
      if (role === 'development') sections.reverse();
      const spec =
        role === 'peer' ? entry?.peerDependencies?.[name] : sections.find((each) => each?.[name] !== undefined)?.[name];
      return locked && spec !== undefined ? { locked, spec } : undefined;
    },
  };
}
