import { randomBytes } from 'node:crypto';
import { mkdir, readdir, rename, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { environmentOf } from '../../sandbox/environment.ts';
import { ownCaches } from '../../sandbox/mounts.ts';
import type { Place } from '../../sandbox/place.ts';
import { findProgram, isProgram } from '../../sandbox/shell.ts';
import { quote } from '../../record/text.ts';
import { rewriteInShell } from '../commands/rewrite.ts';
import { ECOSYSTEMS } from '../ecosystems.ts';
import { type HookSelection, SELECTION_VARIABLE } from '../selection.ts';
import type { Format } from './format.ts';
import { FORMATS } from './formats.ts';
import { isWindows } from '../../base/platform.ts';

interface Reporting {
  place: Place;
  env: Record<string, string>;
  /** Call it as output arrives. It moves finished reports aside, or a runner's second run would overwrite them. */
  keepReports(): Promise<void>;
  reports(): Promise<{ format: Format; file: string }[]>;
}

/** Injects a reporter into every test runner, through its variables and shims on PATH, however deep in scripts it starts. */
export async function injectReporters(place: Place, checkEnv: Record<string, string>): Promise<Reporting> {
  // Reports lie directly in `temp`, the one folder on their path that a check cannot swap for a link.
  const name = `countersign-${randomBytes(6).toString('hex')}`;
  const stem = join(place.temp, name);
  const [folder, bin] = [`${stem}.hooks`, `${stem}.bin`];
  const { [SELECTION_VARIABLE]: selection, ...env } = checkEnv;
  const only = selection === undefined ? undefined : (JSON.parse(selection) as HookSelection);
  const settings = JSON.stringify({
    reports: stem,
    root: place.mountedAt ?? place.dir,
    caches: ownCaches(place),
    only,
  });
  const current = environmentOf({ place, env }, {});
  const hooks = ECOSYSTEMS.flatMap(
    ({ hook }) => hook?.({ folder, reports: stem, current, settings, isNarrow: only !== undefined }) ?? [],
  );
  Object.assign(env, ...hooks.map((hook) => hook.env));

  await Promise.all([mkdir(folder), mkdir(bin)]);
  const files = [['settings.json', settings], ...hooks.flatMap((hook) => Object.entries(hook.files ?? {}))];
  const shims = [
    ...hooks.flatMap((hook) => Object.entries(hook.shims ?? {})),
    ...(only?.rewrites ?? []).map((rewrite) => [rewrite.program, rewriteInShell(rewrite)] as const),
  ].filter(([program]) => !isWindows() && isOnPath(program, place));
  await Promise.all([
    ...files.map(([file, text]) => writeFile(join(folder, file!), text!)),
    ...shims.map(([program, code]) => writeFile(join(bin, program), shim(bin, program, code), { mode: 0o755 })),
  ]);

  let kept = 0;
  return {
    place: { ...place, pathPrefix: [bin, ...place.pathPrefix] },
    env,
    async keepReports() {
      for (const { id } of FORMATS.filter(({ overwrites }) => overwrites)) {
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

/** A shim of a program that is not there would mislead a script that looks for it. */
function isOnPath(program: string, { pathPrefix }: Place): boolean {
  return pathPrefix.some((folder) => isProgram(join(folder, program))) || findProgram(program) !== undefined;
}

function shim(bin: string, program: string, code: string): string {
  return `#!/bin/sh
set -f
${code}
IFS=:
for folder in \${PATH#*${quote(bin)}:}; do
  file="$folder"/${quote(program)}
  [ "$folder" != ${quote(bin)} ] && [ -f "$file" ] && [ -x "$file" ] && exec "$file" "$@"
done
echo ${quote(`${program}: not found`)} >&2
exit 127
`;
}
