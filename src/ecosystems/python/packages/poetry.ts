import { parse } from 'smol-toml';
import * as z from 'zod';
import { hostOf, type Lockfile } from '../../packages/package.ts';
import { normalizedName } from '../../packages/name.ts';
import { linkByName } from '../../packages/by-name.ts';

const Files = z.array(z.object({ file: z.string(), hash: z.string() }));

const PoetryLock = z.object({
  package: z
    .array(
      z.object({
        name: z.string(),
        version: z.string(),
        files: Files.optional(),
        dependencies: z.record(z.string(), z.unknown()).default({}),
        source: z.object({ type: z.string().default('legacy'), url: z.string() }).optional(),
      }),
    )
    .default([]),
  // Poetry before 1.3 keeps the files here.
  metadata: z.object({ files: z.record(z.string(), Files).optional() }),
});

export function read(text: string): Lockfile {
  const lock = PoetryLock.parse(parse(text));
  const entries = lock.package.map(({ name, version, source, dependencies, files: listed }) => {
    const files = listed ?? lock.metadata.files?.[name] ?? [];
    const locked = {
      name: normalizedName(name),
      version,
      needs: [],
      hashes: files.map(({ file, hash }) => ({ of: file, value: hash })),
      source: source && ['git', 'url', 'file'].includes(source.type) ? source.url : undefined,
      registry: source?.type === 'legacy' ? hostOf(source.url) : undefined,
      own: source?.type === 'directory',
      // With no wheel, installing it runs its build.
      installScript: files.length > 0 && !files.some(({ file }) => file.endsWith('.whl')),
    };
    return { locked, needs: Object.keys(dependencies).map((need) => ({ name: normalizedName(need) })) };
  });
  return { ...linkByName(entries), recordsInstallScripts: true };
}
