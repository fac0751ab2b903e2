import { parseSyml } from '@yarnpkg/parsers';
import * as z from 'zod';
import type { Locked, Lockfile } from '../../packages/package.ts';
import { splitAtVersion } from './descriptor.ts';
import { integrityHashes, originOf } from './tarball.ts';

const Ranges = z.record(z.string(), z.string()).optional();

/** Yarn 1 writes `resolved` and `integrity`; later versions write `resolution` and `checksum`. */
const Entry = z.object({
  version: z.string(),
  resolved: z.string().optional(),
  integrity: z.string().optional(),
  resolution: z.string().optional(),
  checksum: z.string().optional(),
  cacheKey: z.string().optional(),
  dependencies: Ranges,
  optionalDependencies: Ranges,
});
type Entry = z.infer<typeof Entry>;

function classic(descriptor: string, { version, resolved, integrity }: Entry): Locked {
  const [key, range] = splitAtVersion(descriptor);
  const name = range.startsWith('npm:') ? splitAtVersion(range.slice('npm:'.length))[0] : key;
  const origin = originOf(name, version, resolved ?? (/^(file|link):/.test(range) ? range : undefined));
  const fragment = origin.registry && resolved?.split('#')[1];
  const hashes = [...integrityHashes(integrity), ...(fragment ? [{ of: 'tarball', value: fragment }] : [])];
  return { name, version, hashes, needs: [], ...origin };
}

function modern(resolution: string, { version, checksum }: Entry, cacheKey = ''): Locked {
  const [name, reference] = splitAtVersion(resolution);
  const archive = /__archiveUrl=([^&]+)/.exec(reference)?.[1];
  const origin = reference.startsWith('workspace:')
    ? { own: true }
    : originOf(name, version, /^(npm|patch):/.test(reference) ? archive && decodeURIComponent(archive) : reference);
  // The checksum is of Yarn's own archive, so it depends on the cache's version and on any patch.
  const of = `${checksum?.includes('/') ? checksum.split('/')[0] : cacheKey} ${reference}`;
  return { name, version, hashes: checksum ? [{ of, value: checksum.replace(/.*\//, '') }] : [], needs: [], ...origin };
}

export function read(text: string): Lockfile {
  const header = /^__metadata:/m.test(text) ? '' : '# yarn lockfile v1\n';
  const { __metadata: metadata, ...entries } = z
    .record(z.string(), Entry)
    .parse(parseSyml(header + text.replace(/ +$/gm, '')));
  const byDescriptor = new Map<string, Locked>();
  const byName = new Map<string, Locked>();
  const workspaces = new Map<string, Entry>();
  const all = Object.entries(entries).map(([key, entry]) => {
    const descriptors = key.split(/, */);
    const { resolution } = entry;
    const locked = resolution ? modern(resolution, entry, metadata?.cacheKey) : classic(descriptors[0]!, entry);
    for (const descriptor of descriptors) byDescriptor.set(descriptor, locked);
    if (!resolution?.includes('@patch:')) byName.set(locked.name, locked);
    const folder = resolution?.split('@workspace:')[1];
    if (folder) workspaces.set(folder, entry);
    return { locked, entry };
  });

  /** Later versions file a package that `resolutions` redirects under its new range alone. */
  const find = (name: string, range: string) =>
    byDescriptor.get(`${name}@${range}`) ??
    byDescriptor.get(`${name}@npm:${range}`) ??
    (metadata ? byName.get(name) : undefined);
  for (const { locked, entry } of all) {
    const needs = Object.entries({ ...entry.dependencies, ...entry.optionalDependencies });
    locked.needs = needs.flatMap(([name, range]) => find(name, range) ?? []);
  }

  return {
    packages: all.map(({ locked }) => locked),
    recordsNeeds: true,
    recordsInstallScripts: false,
    resolve({ folder }, { name, spec }) {
      const range = metadata ? workspaces.get(folder || '.')?.dependencies?.[name] : spec;
      const locked = range === undefined ? undefined : find(name, range);
      return locked && { locked, spec: range === `npm:${spec}` ? spec : range?.replace(/^npm:(?=[\d^~<>=*])/, '') };
    },
  };
}
