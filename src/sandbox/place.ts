import { join, relative } from 'node:path';

/** A copy-on-write mount: `target` shows `source`, and what is written to it lands in `upper`. */
export interface Overlay {
  source: string;
  target: string;
  upper: string;
  /** An empty folder on the same file system as `upper`. */
  work: string;
}

/** Where a command runs. */
export interface Place {
  /** Writable, except for its `.git` and `.countersign`. */
  dir: string;
  /** The path at which commands see `dir`: the checkout's, where the sandbox can mount. Unset means `dir`. */
  mountedAt?: string;
  /** The only other folder whose writes last. On Linux it is `/tmp` too. */
  temp: string;
  /** Shown for reading, beside the system and the toolchains. */
  readable: string[];
  /** Closed, inside what is `readable`. */
  hidden?: string[];
  /** Where what tools write to their caches is kept for later commands. Unset: it lasts no longer than `temp`. */
  caches?: string;
  /** Only where the sandbox `canOverlay`. */
  overlays: Overlay[];
  /** Set on top of the scrubbed environment. */
  env: Record<string, string>;
  /** Put before PATH. */
  pathPrefix: string[];
}

/** A path in the scratch, as commands spell it. */
export function seenPath({ dir, mountedAt = dir }: Pick<Place, 'dir' | 'mountedAt'>, path = dir): string {
  return join(mountedAt, relative(dir, path));
}

/** A place with nothing mounted, opened or set. */
export function barePlace(dir: string, temp = dir): Place {
  return { dir, temp, readable: [], overlays: [], env: {}, pathPrefix: [] };
}
