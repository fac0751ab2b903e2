import { parse } from 'smol-toml';
import * as z from 'zod';
import { hostOf, type Lockfile } from '../../packages/package.ts';
import { linkByName } from '../../packages/by-name.ts';

const Needs = z.array(z.object({ name: z.string(), version: z.string().optional() })).default([]);
const Groups = z.record(z.string(), Needs).default({});
const Archive = z.object({ url: z.string().default(''), hash: z.string().optional() });

const UvLock = z.object({
  version: z.number(),
  package: z
    .array(
      z.object({
        name: z.string(),
        version: z.string().default(''),
        source: z.record(z.string(), z.string()),
        dependencies: Needs,
        'optional-dependencies': Groups,
        'dev-dependencies': Groups,
        sdist: Archive.optional(),
        wheels: z.array(Archive).default([]),
      }),
    )
    .default([]),
});

export function read(text: string): Lockfile {
  const entries = UvLock.parse(parse(text)).package.map(({ name, version, source, sdist, wheels, ...entry }) => {
    const archives = sdist ? [sdist, ...wheels] : wheels;
    const groups = [...Object.values(entry['optional-dependencies']), ...Object.values(entry['dev-dependencies'])];
    const locked = {
      name,
      version,
      needs: [],
      hashes: archives.flatMap(({ url, hash }) => (hash ? [{ of: url.replace(/.*\//, ''), value: hash }] : [])),
      source: source.git ?? source.url ?? source.path,
      registry: hostOf(source.registry ?? ''),
      own: (source.editable ?? source.virtual ?? source.directory) !== undefined,
      // With no wheel, installing it runs its build.
      installScript: sdist !== undefined && wheels.length === 0,
    };
    return { locked, needs: [...entry.dependencies, ...groups.flat()] };
  });
  return { ...linkByName(entries), recordsInstallScripts: true };
}
