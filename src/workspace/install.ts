import { mkdir, readFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { writeJsonFile } from '../ledger/json-file.ts';
import type { TreeId } from '../record/change.ts';
import { Failure } from '../record/failure.ts';
import type { Redacted } from '../record/text.ts';
import { seenPath } from '../sandbox/place.ts';
import type { CommandResult } from '../sandbox/sandbox.ts';
import { foldersIn, installationFolder, type Installation } from './dependencies/find.ts';
import { projectOf } from './dependencies/project.ts';
import { staleProjects, type StaleProject } from './dependencies/stale.ts';
import { digest } from './digest.ts';
import { surveyTree } from './pool/survey.ts';
import { leaseScratch, type ScratchOptions } from './scratch.ts';
import type { Workspace } from './workspace.ts';
import { renameWhenFree } from '../base/locked-files.ts';

export interface InstallPlan {
  command: string;
  hosts: string[];
  reason: string;
}

const INSTALL_MS = 15 * 60_000;

/** What would bring the dependencies up to date with the tree. Undefined when the checkout's will do. */
export async function installPlan(ws: Workspace, tree: TreeId): Promise<InstallPlan | undefined> {
  const projects = await staleProjects(ws, tree);
  return projects.length > 0 ? planOf(projects) : undefined;
}

/** Runs the plan in a scratch of its own, once the person has approved it. The checkout's packages are not touched. */
export async function installDependencies(
  ws: Workspace,
  tree: TreeId,
  options: ScratchOptions,
  onOutput: (text: Redacted) => Promise<void>,
): Promise<{ installed: string | undefined; result: CommandResult }> {
  const projects = await staleProjects(ws, tree);
  if (projects.length === 0) {
    throw new Failure(
      'refused',
      'nothing-to-install',
      'The checkout now has these dependencies. Run the checks again.',
    );
  }
  const { command, hosts } = await planOf(projects);
  const scratch = await leaseScratch(ws, tree, 'check', {
    ...options,
    setup: undefined,
    installed: undefined,
    series: undefined,
    bare: projects,
  });
  try {
    const { dir, temp, overlays } = scratch.place;
    // No environment is active, so nothing is installed into one of the user's.
    const env = Object.fromEntries(
      projects.flatMap(({ installer }) => Object.entries(installer.stores(temp, command))),
    );
    const place = { ...scratch.place, env, pathPrefix: [] };
    const origin = seenPath(place);
    const request = { command, place, hosts, secrets: scratch.secrets, timeoutMs: INSTALL_MS, signal: options.signal };
    const result = await options.sandbox.run({ ...request, onOutput });
    if (result.exitCode !== 0) return { installed: undefined, result };

    const installed = digest([tree, options.task, Date.now()]);
    const cache = installationFolder(ws, installed);
    const made = await foldersIn(ws, { ...projectOf(ws, await surveyTree(ws, tree, options)), root: dir }, origin);
    for (const { path, source } of made.filter((folder) => !overlays.some(({ target }) => target === folder.source))) {
      await mkdir(dirname(join(cache, 'files', path)), { recursive: true });
      await renameWhenFree(source, join(cache, 'files', path));
    }
    const about: Installation = { origin, projects: projects.map(({ ecosystem, folder }) => ({ ecosystem, folder })) };
    await writeJsonFile(join(cache, 'about.json'), about);
    return { installed, result };
  } finally {
    await scratch.release();
  }
}

async function planOf(projects: StaleProject[]): Promise<InstallPlan> {
  const hosts = await Promise.all(projects.map(hostsOf));
  return {
    command: projects.map(({ command }) => command).join(' && '),
    hosts: [...new Set(hosts.flat())],
    reason: projects.map(({ reason }) => reason).join(' '),
  };
}

/** A registry that the tree names is not among them: the change under review could choose it. */
async function hostsOf({ installer }: StaleProject): Promise<string[]> {
  const { usual, variables, files } = installer.registries;
  const settings = await Promise.all(files.map((name) => readFile(join(homedir(), name), 'utf8').catch(() => '')));
  const lines = [
    ...Object.entries(process.env).flatMap(([name, value]) => (variables.test(name) && value) || []),
    ...settings.flatMap((text) =>
      text.split('\n').filter((line) => /^[^#;]*(registry|index-url|url)\w*\W+http/i.test(line)),
    ),
  ];
  const urls = lines.flatMap((line) => line.match(/https?:\/\/[^\s"']+/g) ?? []).filter((url) => URL.canParse(url));
  return [...usual, ...urls.map((url) => new URL(url).host)];
}
