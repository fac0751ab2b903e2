import { existsSync } from 'node:fs';
import { join, posix } from 'node:path';
import type { Check } from '../../record/check.ts';
import type { Cause } from '../../record/remedy.ts';
import { shorten } from '../../record/text.ts';
import type { FrozenTree } from '../../record/tree.ts';
import { folderOf } from '../../ecosystems/command.ts';
import { ECOSYSTEMS } from '../../ecosystems/ecosystems.ts';
import { MISSING_PACKAGE, NEEDS_DOWNLOAD } from '../../ecosystems/failures.ts';
import { ranTests } from '../observation.ts';
import { plainLine } from '../read/read-log.ts';
import type { CheckContext, Run } from '../run/run.ts';
import { fileCause, hostCause } from './references.ts';

const MISSING_PROGRAM =
  /: (command )?not found$|is not recognized as an internal|^Python was not found|Missing script|No module named pytest$/;
const MISSING_FILE =
  /(?:ENOENT|No such file or directory|Cannot find module)[^'"]*['"]([^'"]+)['"]|open (\S+): no such file|node: (\S+): not found/;
const MANIFESTS = ECOSYSTEMS.flatMap(
  ({ detection, failures }) => (failures?.missingPackage && detection?.manifests) ?? [],
);

/** What is missing from the set-up of a run that failed, and what to do about it, where its log shows that. */
export async function setupFault(
  check: Check,
  run: Run,
  tree: FrozenTree,
  context: CheckContext,
): Promise<Cause | undefined> {
  if (run.exitCode === null && run.reliabilityWarnings[0]) return { text: run.reliabilityWarnings[0] };
  const files = new Set((await tree.files()).map(({ path }) => path));
  const folders = [folderOf(check), '.'];
  const manifests = await Promise.all(
    folders.flatMap((folder) => MANIFESTS.map((name) => tree.readText(posix.join(folder, name)))),
  );
  const declared = new Set(
    manifests
      .join('\n')
      .toLowerCase()
      .split(/[^\w@./-]+/),
  );
  const nothingRan = !ranTests(run);
  const [refused] = run.hostsRefused.map(hostCause);

  for await (const whole of context.ledger.blobs.lines(run.log)) {
    const line = plainLine(whole);
    const quoted = `"${shorten(line.trim(), 200)}"`;
    const [file, name] = [MISSING_FILE, MISSING_PACKAGE].map((pattern) => pattern.exec(line)?.slice(1).find(Boolean));
    const ignored = file && onlyInCheckout(file, folders, files, context.workspace.root);
    if (ignored) return fileCause(run.withheldPaths?.find((path) => ignored.startsWith(`${path}/`)) ?? ignored, run);
    const isOwn =
      name !== undefined &&
      [...files].some((path) => `/${path}`.includes(`/${name}/`) || `/${path}`.endsWith(`/${name}.py`));
    if (name && declared.has(name.toLowerCase()) && !isOwn)
      return { text: `The dependency ${name} is not installed. Install it in the checkout, then try again.` };
    if (nothingRan && MISSING_PROGRAM.test(line))
      return { text: `Its command cannot start: ${quoted}. Install what is missing, or correct the command.` };
    if (nothingRan && NEEDS_DOWNLOAD.test(line))
      return {
        text: `It needs a download: ${quoted}. Run it once in the checkout, or allow the host.`,
        remedy: refused?.remedy,
      };
  }
  if (run.exitCode === 126 || run.exitCode === 127)
    return {
      text: `Its command cannot start (exit status ${run.exitCode}). Install what is missing, or correct the command.`,
    };
  return nothingRan ? refused : undefined;
}

/** An absolute path begins with the scratch folder, so each of its endings is tried. */
function onlyInCheckout(
  printed: string,
  folders: string[],
  files: ReadonlySet<string>,
  root: string,
): string | undefined {
  const parts = posix.normalize(printed.replaceAll('\\', '/')).split('/');
  const absolute = parts[0] === '' || parts[0]!.endsWith(':');
  const paths = absolute
    ? parts.map((_, at) => parts.slice(at + 1).join('/'))
    : folders.map((folder) => posix.join(folder, ...parts));
  const path = paths.find((one) => one !== '' && !one.startsWith('..') && existsSync(join(root, one)));
  const inTree = path === undefined || [...files].some((file) => file === path || file.startsWith(`${path}/`));
  return inTree || /(^|\/)(node_modules|\.git)(\/|$)/.test(path) ? undefined : path;
}
