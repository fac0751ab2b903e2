import { parse } from 'smol-toml';
import * as z from 'zod';
import { hostOf, type Lockfile } from '../../packages/package.ts';
import { linkByName } from '../../packages/by-name.ts';

const CargoLock = z.object({
  package: z.array(
    z.object({
      name: z.string(),
      version: z.string(),
      source: z.string().optional(),
      checksum: z.string().optional(),
      dependencies: z.array(z.string()).default([]),
    }),
  ),
});

export function read(text: string): Lockfile {
  const entries = CargoLock.parse(parse(text)).package.map(({ name, version, source, checksum, dependencies }) => {
    const isGit = source?.startsWith('git+');
    const locked = {
      name,
      version,
      needs: [],
      hashes: checksum ? [{ of: 'crate', value: checksum }] : [],
      source: isGit ? source : undefined,
      registry: source && !isGit && !source.endsWith('/rust-lang/crates.io-index') ? hostOf(source) : undefined,
      own: source === undefined,
    };
    return { locked, needs: dependencies.map((need) => ({ name: need.split(' ')[0]!, version: need.split(' ')[1] })) };
  });
  return { ...linkByName(entries), recordsInstallScripts: false };
}
