import { FAILSAFE_SCHEMA, loadAll } from 'js-yaml';
import * as z from 'zod';
import type { Locked, Lockfile } from '../../packages/package.ts';
import { splitAtVersion } from './descriptor.ts';
import { integrityHashes, originOf } from './tarball.ts';

const Versions = z.record(z.string(), z.string()).optional();
const Snapshot = z.object({ dependencies: Versions, optionalDependencies: Versions });

const Package = Snapshot.extend({
  name: z.string().optional(),
  version: z.string().optional(),
  requiresBuild: z.string().optional(),
  resolution: z.record(z.string(), z.unknown()).default({}),
});

const Imported = z.union([
  z.object({ specifier: z.string().optional(), version: z.string() }),
  z.string().transform((version) => ({ specifier: undefined, version })),
]);
const Section = z.record(z.string(), Imported).optional();
const Importer = z.object({
  specifiers: Versions,
  dependencies: Section,
  optionalDependencies: Section,
  devDependencies: Section,
});

/** Before version 9 a lone project has no `importers`, and `packages` holds what is now in `snapshots`. */
const PnpmLock = Importer.extend({
  lockfileVersion: z.string(),
  importers: z.record(z.string(), Importer).optional(),
  packages: z.record(z.string(), Package).default({}),
  snapshots: z.record(z.string(), Snapshot).default({}),
});

export function read(text: string): Lockfile {
  // A first document, if there are two, locks pnpm's own version.
  const lock = PnpmLock.parse(loadAll(text, null, { schema: FAILSAFE_SCHEMA }).at(-1));
  const format = Number.parseFloat(lock.lockfileVersion);
  /** `name@version`, without the peers that tell copies of one version apart. */
  const idOf = (key: string) =>
    format < 6
      ? key.replace(/^\/((?:@[^/]+\/)?[^/]+)\/([^_]+).*/, '$1@$2')
      : key.replace(/^\//, '').replace(/\(.*/, '');

  const byId = new Map<string, Locked>();
  for (const [key, entry] of Object.entries(lock.packages)) {
    const [keyName, keyVersion] = splitAtVersion(idOf(key));
    const { name = keyName, version = keyVersion } = entry;
    const field = (which: string) => z.string().optional().parse(entry.resolution[which]);
    const address = field('repo') ? `${field('repo')}#${field('commit')}` : (field('tarball') ?? field('directory'));
    byId.set(idOf(key), {
      name,
      version,
      hashes: integrityHashes(field('integrity')),
      needs: [],
      installScript: entry.requiresBuild === 'true',
      ...originOf(name, version, address),
    });
  }

  /** For an alias or an address, the reference is a whole key. */
  function find(name: string, reference: string): Locked | undefined {
    if (reference.startsWith('link:')) return { name, version: reference, hashes: [], needs: [], own: true };
    return byId.get(idOf(format < 6 ? `/${name}/${reference}` : `${name}@${reference}`)) ?? byId.get(idOf(reference));
  }
  for (const [key, entry] of [...Object.entries(lock.packages), ...Object.entries(lock.snapshots)]) {
    const needs = Object.entries({ ...entry.dependencies, ...entry.optionalDependencies });
    byId.get(idOf(key))?.needs.push(...needs.flatMap(([name, reference]) => find(name, reference) ?? []));
  }

  const importers = new Map<string, z.infer<typeof Importer>>(Object.entries(lock.importers ?? { '.': lock }));
  const members = [...importers].map(([folder, importer]): Locked => {
    const all = Object.entries({
      ...importer.dependencies,
      ...importer.optionalDependencies,
      ...importer.devDependencies,
    });
    const needs = all.flatMap(([name, { version }]) => find(name, version) ?? []);
    return { name: folder, version: '', hashes: [], needs, own: true };
  });

  return {
    packages: [...members, ...byId.values()],
    recordsNeeds: true,
    recordsInstallScripts: format < 9,
    resolve({ folder }, { name }) {
      const importer = importers.get(folder || '.');
      const imported =
        importer?.optionalDependencies?.[name] ?? importer?.dependencies?.[name] ?? importer?.devDependencies?.[name];
      const locked = imported && find(name, imported.version);
      return locked && { locked, spec: imported.specifier ?? importer?.specifiers?.[name] };
    },
  };
}
