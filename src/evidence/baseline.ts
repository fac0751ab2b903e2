import { existsSync } from 'node:fs';
import { join, posix } from 'node:path';
import type { TreeId } from '../record/change.ts';
import type { Check } from '../record/check.ts';
import { displayPath } from '../record/path.ts';
import { nameSome, shorten } from '../record/text.ts';
import type { FrozenTree } from '../record/tree.ts';
import { frozenTree } from '../workspace/trees.ts';
import { folderOf } from './command.ts';
import { hasPassed, ranTests } from './observation.ts';
import { plainLine } from './read-output.ts';
import { type CheckContext, type Run, runOn } from './run.ts';
import { testFilesOf } from './targets.ts';

/** A broken set-up fails at once. A check that is still running after this long has one that works. */
const PATIENCE_SECONDS = 20;

const MISSING_PROGRAM =
  /: (command )?not found$|is not recognized as an internal|Missing script|No module named pytest$/;
const MISSING_PACKAGE = /Cannot find (?:module|package) '((?:@[\w.-]+\/)?\w[\w.-]*)|No module named '(\w+)/;
const MISSING_FILE =
  /(?:ENOENT|No such file or directory|Cannot find module)[^'"]*['"]([^'"]+)['"]|open (\S+): no such file|node: (\S+): not found/;
const NEEDS_DOWNLOAD =
  /in offline mode|failed to (download|get `|load source)|missing go\.sum entry|go: .*(dial tcp|Forbidden)/;
const MANIFESTS = [
  'package.json',
  'pyproject.toml',
  'requirements.txt',
  'requirements-dev.txt',
  'setup.cfg',
  'setup.py',
];

/** Tries the checks on the base before any money is spent, and names those whose set-up is broken. Failing tests are fine. */
export async function baseline(
  checks: Check[],
  baseTree: TreeId,
  context: CheckContext,
): Promise<{ broken: { check: string; cause: string; evidence: string }[] }> {
  const tree = frozenTree(context.workspace, baseTree);
  const deadline = Date.now() + PATIENCE_SECONDS * 1000;
  const broken = [];
  for (const check of checks) {
    const sample = check.targeted ? (await testFilesOf(check, tree)).slice(0, 1) : [];
    const timeoutSeconds = Math.min(check.timeout ?? Infinity, Math.max(3, (deadline - Date.now()) / 1000));
    const files = sample.length > 0 ? sample : undefined;
    const run = await runOn(
      check,
      { tree: baseTree, where: 'on the base, as a trial', asResult: false, files, timeoutSeconds },
      context,
    );
    const cause =
      run.setupFailure ?? (run.timedOut || hasPassed(run) ? undefined : await setupFault(check, run, tree, context));
    if (cause) broken.push({ check: check.id, cause, evidence: run.evidence });
  }
  return { broken };
}

async function setupFault(
  check: Check,
  run: Run,
  tree: FrozenTree,
  context: CheckContext,
): Promise<string | undefined> {
  if (run.exitCode === null && run.doubts.length > 0) return run.doubts[0];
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

  for await (const whole of context.ledger.blobs.lines(run.log)) {
    const line = plainLine(whole);
    const quoted = `"${shorten(line.trim(), 200)}"`;
    const [file, name] = [MISSING_FILE, MISSING_PACKAGE].map((pattern) => pattern.exec(line)?.slice(1).find(Boolean));
    const ignored = file && onlyInCheckout(file, folders, files, context.workspace.root);
    if (ignored) {
      return `It needs ${displayPath(ignored)}, which is ignored or hidden and so is not in the scratch copy. List it in .worktreeinclude to copy it there.`;
    }
    const isOwn =
      name !== undefined &&
      [...files].some((path) => `/${path}`.includes(`/${name}/`) || `/${path}`.endsWith(`/${name}.py`));
    if (name && declared.has(name.toLowerCase()) && !isOwn)
      return `The dependency ${name} is not installed. Install it in the checkout, then try again.`;
    if (nothingRan && MISSING_PROGRAM.test(line))
      return `Its command cannot start: ${quoted}. Install what is missing, or correct the command.`;
    if (nothingRan && NEEDS_DOWNLOAD.test(line))
      return `It needs a download: ${quoted}. Run it once in the checkout, or allow the host in the policy.`;
  }
  if (run.exitCode === 126 || run.exitCode === 127)
    return `Its command cannot start (exit status ${run.exitCode}). Install what is missing, or correct the command.`;
  if (nothingRan && run.hostsRefused.length > 0)
    return `It needs ${nameSome(run.hostsRefused)}. Allow that under network.allow in the policy.`;
  return undefined;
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
