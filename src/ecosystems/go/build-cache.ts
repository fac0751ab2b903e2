import { existsSync, mkdirSync, symlinkSync } from 'node:fs';
import { isAbsolute, join } from 'node:path';
import { namesIn, pause, statOf } from '../../base/files.ts';
import { ownCaches } from '../../sandbox/mounts.ts';
import type { Activation } from '../environment.ts';
import { platform } from '../../base/platform.ts';

function ownersCache(): string {
  const { GOCACHE = '' } = process.env;
  if (isAbsolute(GOCACHE)) return GOCACHE;
  return join(platform().userCaches(), 'go-build');
}

/**
 * Go must be able to write to its cache, and compiles the standard library into an empty one. Where the owner's cannot
 * be mounted copy-on-write, commands get one of links to its entries, which are named by their inputs and never change.
 */
export async function linkBuildCache({ place, canOverlay }: Activation): Promise<void> {
  const source = ownersCache();
  if (canOverlay || !platform().sandbox || !existsSync(source)) return;
  const cache = (place.env.GOCACHE = join(ownCaches(place), 'go-build'));
  place.readable.push(source);
  if (statOf(cache, '')) return;
  for (const folder of namesIn(source, '').filter((name) => /^[0-9a-f]{2}$/.test(name))) {
    mkdirSync(join(cache, folder), { recursive: true });
    for (const name of namesIn(source, folder)) symlinkSync(join(source, folder, name), join(cache, folder, name));
    await pause();
  }
}
