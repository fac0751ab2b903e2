/** Connecting a host to a checkout, and taking that back without a trace. */
import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, readFile, rm, rmdir, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import * as z from 'zod';
import { parentsOf } from '../../base/files.ts';
import { stateHome } from '../../base/state-home.ts';
import { errnoOf, Failure } from '../../record/failure.ts';
import { AgentHost } from '../../record/turn.ts';
import { HOSTS, type Settings } from '../hosts.ts';
import { jsonWith, jsonWithout } from './json-settings.ts';
import { commandsFor, writeLauncher } from './launcher.ts';
import { tomlWith, tomlWithout } from './toml-settings.ts';

/** A file as it was before we wrote `written` to it, and the folders that we made for it. */
const Original = z.object({ text: z.string().optional(), written: z.string(), folders: z.array(z.string()) });
type Original = z.infer<typeof Original>;

/** A text that is unset stands for no file. */
export interface FileChange {
  file: string;
  before: string | undefined;
  after: string | undefined;
}

const originalFile = (root: string, file: string) =>
  join(stateHome(), 'connections', createHash('sha256').update(join(root, file)).digest('hex').slice(0, 16));

const readOriginal = (root: string, file: string) =>
  readFile(originalFile(root, file), 'utf8')
    .then((text) => Original.parse(JSON.parse(text)))
    .catch(() => undefined);

/** The hosts read only UTF-8, and any other bytes would not come back as they were. */
async function textOf(root: string, file: string): Promise<string | undefined> {
  try {
    return new TextDecoder('utf-8', { fatal: true, ignoreBOM: true }).decode(await readFile(join(root, file)));
  } catch (error) {
    if (errnoOf(error) === 'ENOENT') return undefined;
    const why = error instanceof TypeError ? 'is not UTF-8' : `cannot be read (${errnoOf(error)})`;
    throw new Failure('usage', 'bad-settings', `${file} ${why}. Nothing was written.`);
  }
}

function edited(text: string, settings: Settings, remove: boolean): string | undefined {
  const [add, take] = settings.file.endsWith('.toml') ? [tomlWith, tomlWithout] : [jsonWith, jsonWithout];
  const mark = text.startsWith('\uFEFF') ? '\uFEFF' : '';
  const next = (remove ? take : add)(text.slice(mark.length), settings);
  return next === undefined ? undefined : mark + next;
}

/** A file that nobody has touched since goes back to its very bytes. */
async function withoutOurs(root: string, settings: Settings, text: string | undefined): Promise<string | undefined> {
  const original = await readOriginal(root, settings.file);
  if (text === undefined) return undefined;
  return original?.written === text ? original.text : edited(text, settings, true);
}

const settingsOf = (host: AgentHost) => HOSTS[host].settings(commandsFor(host));

/** The files that would change. It writes nothing. */
export async function planConnection(root: string, host: AgentHost, remove: boolean): Promise<FileChange[]> {
  const changes = settingsOf(host).map(async (settings) => {
    const before = await textOf(root, settings.file);
    const after = remove ? await withoutOurs(root, settings, before) : edited(before ?? '', settings, false);
    return { file: settings.file, before, after };
  });
  return (await Promise.all(changes)).filter(({ before, after }) => before !== after);
}

export async function connectHost(root: string, host: AgentHost, assets: string): Promise<FileChange[]> {
  const changes = await planConnection(root, host, false);
  await writeLauncher(assets);
  await mkdir(dirname(originalFile(root, '')), { recursive: true, mode: 0o700 });
  for (const { file, before, after } of changes) {
    const made = parentsOf(file).filter((folder) => !existsSync(join(root, folder)));
    const text = await withoutOurs(
      root,
      settingsOf(host).find((one) => one.file === file)!,
      before,
    );
    const original: Original = { text, written: after!, folders: (await readOriginal(root, file))?.folders ?? made };
    await writeFile(originalFile(root, file), JSON.stringify(original), { mode: 0o600 });
  }
  for (const { file, after } of changes) {
    await mkdir(dirname(join(root, file)), { recursive: true });
    await writeFile(join(root, file), after!);
  }
  return changes;
}

export async function disconnectHost(root: string, host: AgentHost): Promise<FileChange[]> {
  const changes = await planConnection(root, host, true);
  for (const { file, after } of changes)
    await (after === undefined ? rm(join(root, file)) : writeFile(join(root, file), after));
  for (const { file } of settingsOf(host)) {
    const made = (await readOriginal(root, file))?.folders ?? [];
    // A folder that holds anything else stays.
    for (const folder of made.toSorted((a, b) => b.length - a.length))
      await rmdir(join(root, folder)).catch(() => undefined);
    await rm(originalFile(root, file), { force: true });
  }
  return changes;
}

/** The hosts whose settings here have our hooks. */
export async function connectedHosts(root: string): Promise<AgentHost[]> {
  const has = async (host: AgentHost) =>
    (await textOf(root, settingsOf(host)[0]!.file).catch(() => undefined))?.includes(`hook stop --host ${host}`);
  const answers = await Promise.all(AgentHost.options.map(has));
  return AgentHost.options.filter((_, at) => answers[at]);
}
