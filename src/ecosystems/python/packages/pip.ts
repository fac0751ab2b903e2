import { readRequirements } from './requirements.ts';
import { isLocal, type Lockfile } from '../../packages/package.ts';
import { linkByName, type Need } from '../../packages/by-name.ts';

/** The pinned lines of a requirements file, with the hashes and `# via` comments that pip-compile and uv write. */
export function read(text: string): Lockfile {
  const pinned = readRequirements(text).filter(({ spec, source }) => source ?? /^===?[^,*]+$/.test(spec));
  const needsOf = new Map<string, Need[]>(pinned.map(({ name }) => [name, []]));
  // Stands for the files that were compiled.
  const inputs: Need[] = [];
  for (const { name, via } of pinned) {
    for (const needer of via) (needsOf.get(needer) ?? inputs).push({ name });
  }
  const entries = pinned.map(({ name, spec, source, hashes }) => ({
    locked: {
      name,
      version: source ? '' : spec.replace(/^=+/, ''),
      needs: [],
      hashes: hashes.map((value) => ({ of: value.split(':')[0]!, value })),
      ...(source && isLocal(source) ? { own: true } : { source }),
    },
    needs: needsOf.get(name) ?? [],
  }));
  return {
    ...linkByName([
      { locked: { name: '-r', version: '', hashes: [], needs: [], own: true }, needs: inputs },
      ...entries,
    ]),
    recordsNeeds: pinned.some(({ via }) => via.length > 0),
    recordsInstallScripts: false,
  };
}
