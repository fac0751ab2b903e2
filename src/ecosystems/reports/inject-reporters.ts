import { randomBytes } from 'node:crypto';
import { chmod, mkdir, readdir, rename, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { environmentOf } from '../../sandbox/environment.ts';
import type { Place } from '../../sandbox/place.ts';
import { quote } from '../../sandbox/shell.ts';
import type { Format } from './format.ts';
import { FORMATS } from './formats.ts';

/** A place whose test runners, however deep in scripts they start, give per-test results. */
interface Asking {
  place: Place;
  env: Record<string, string>;
  /** Call it as output arrives. It moves finished reports aside, or a runner's second run would overwrite them. */
  keepReports(): Promise<void>;
  reports(): Promise<{ format: Format; file: string }[]>;
}

export async function askForResults(place: Place, checkEnv: Record<string, string>): Promise<Asking> {
  // Reports lie directly in `temp`, the one folder on their path that a check cannot swap for a link.
  const name = `countersign-${randomBytes(6).toString('hex')}`;
  const stem = join(place.temp, name);
  const preload = `--require ${JSON.stringify(`${stem}.cjs`)}`;
  await writeFile(`${stem}.cjs`, nodeHook(stem, preload), { flag: 'wx' });

  const current = environmentOf({ place, env: checkEnv }, {});
  const env = { ...checkEnv, NODE_OPTIONS: `${current.NODE_OPTIONS ?? ''} ${preload}`.trim() };
  for (const format of FORMATS) Object.assign(env, format.env?.(`${stem}-${format.id}-last`, current));

  const pathPrefix = [...place.pathPrefix];
  if (process.platform !== 'win32') {
    await mkdir(`${stem}.bin`);
    await writeFile(`${stem}.bin/node`, nodeShim(`${stem}.bin`, preload));
    await chmod(`${stem}.bin/node`, 0o755);
    pathPrefix.unshift(`${stem}.bin`);
  }

  const overwriting = FORMATS.filter((format) => format.env && format.readReport);
  let kept = 0;
  return {
    place: { ...place, pathPrefix },
    env,
    async keepReports() {
      for (const { id } of overwriting) {
        await rename(`${stem}-${id}-last`, `${stem}-${id}-${kept}`).then(
          () => kept++,
          () => undefined,
        );
      }
    },
    async reports() {
      const names = (await readdir(place.temp)).toSorted((a, b) => a.localeCompare(b, 'en', { numeric: true }));
      return FORMATS.flatMap((format) =>
        names
          .filter((file) => file.startsWith(`${name}-${format.id}-`))
          .map((file) => ({ format, file: join(place.temp, file) })),
      );
    },
  };
}

/** Runs first in every Node process of a check. A runner that cannot be asked still runs, and gives its exit status. */
function nodeHook(stem: string, preload: string): string {
  const runners = FORMATS.flatMap(({ id, inNode }) =>
    inNode ? [`[${JSON.stringify(id)}, ${String(inNode.entry)}, (entry, report) => {${inNode.code}\n}]`] : [],
  );
  return `'use strict';
const fs = require('fs');
const path = require('path');
const args = process.argv.slice(2);
const addFlags = (...flags) => process.argv.splice(args.includes('--') ? 2 + args.indexOf('--') : Infinity, 0, ...flags);
function claim() {
  process.env.COUNTERSIGN_RUNNER = '1';
  process.env.NODE_OPTIONS = (process.env.NODE_OPTIONS || '').replace(${JSON.stringify(preload)}, '').trim();
}
for (const [id, pattern, prepare] of [${runners.join(',\n')}]) {
  try {
    if (process.env.COUNTERSIGN_RUNNER || !process.argv[1] || !require('worker_threads').isMainThread) break;
    const entry = require.resolve(path.resolve(process.argv[1])).split(path.sep).join('/');
    if (pattern.test(entry)) prepare(entry, [${JSON.stringify(stem)}, id, Date.now(), process.pid].join('-'));
  } catch {}
}
`;
}

/** Scripts such as `NODE_OPTIONS=--experimental-vm-modules jest` drop the hook. This `node` puts it back. */
function nodeShim(folder: string, preload: string): string {
  return `#!/bin/sh
hook=${quote(preload)}
case "$COUNTERSIGN_RUNNER:$NODE_OPTIONS" in 1:* | *"$hook"*) ;; *) export NODE_OPTIONS="$NODE_OPTIONS $hook" ;; esac
set -f
IFS=:
for folder in \${PATH#*${quote(folder)}:}; do
  [ "$folder" != ${quote(folder)} ] && [ -f "$folder/node" ] && [ -x "$folder/node" ] && exec "$folder/node" "$@"
done
echo 'node: not found' >&2
exit 127
`;
}
