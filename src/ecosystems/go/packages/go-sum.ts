import { splitLines } from '../../../record/text.ts';
import type { Locked, Lockfile } from '../../packages/package.ts';

export function read(text: string): Lockfile {
  const byVersion = new Map<string, Locked>();
  for (const [index, line] of splitLines(text).entries()) {
    if (!line.trim()) continue;
    const [, name, version, goMod, value] = /^\s*(\S+)\s+(v[^\s/]+)(\/go\.mod)?\s+(\S+)\s*$/.exec(line) ?? [];
    if (!name || !version || !value) throw new Error(`line ${index + 1} is not a module, a version and a hash`);
    const locked = byVersion.get(`${name} ${version}`) ?? { name, version, hashes: [], needs: [] };
    locked.hashes.push({ of: goMod ? 'go.mod' : 'source', value });
    byVersion.set(`${name} ${version}`, locked);
  }
  return {
    // A version with only its go.mod listed takes part in choosing versions, and is never built.
    packages: [...byVersion.values()].filter(({ hashes }) => hashes.some(({ of }) => of === 'source')),
    recordsNeeds: false,
    // Go has none.
    recordsInstallScripts: true,
    resolve(_member, { name, spec }) {
      const locked = byVersion.get(`${name} ${spec}`);
      return locked && { locked, spec };
    },
  };
}
