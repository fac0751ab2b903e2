/**
 * Hosts run one script in the state folder, which names the installations of today. So their settings hold no path that
 * an update changes, which would also void the approval that Codex and Gemini tie to a hook's command.
 */
import { existsSync } from 'node:fs';
import { mkdir, readFile, rename, writeFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import * as z from 'zod';
import { pathUnder } from '../../base/files.ts';
import { isWindows } from '../../base/platform.ts';
import { stateHome } from '../../base/state-home.ts';
import { quote } from '../../record/text.ts';
import type { AgentHost } from '../../record/turn.ts';
import type { Commands } from '../hosts.ts';

const MOST_PROGRAMS = 3;
const GONE = 'Countersign is not where it was. Open the editor, or run countersign connect again.';

const Programs = z.array(z.object({ node: z.string(), cli: z.string() })).catch([]);
type Programs = z.infer<typeof Programs>;

const launcherFile = () => join(stateHome(), 'bin', isWindows() ? 'countersign.cmd' : 'countersign');

function shellScript(programs: Programs): string {
  return [
    '#!/bin/sh',
    `export COUNTERSIGN_HOME=${quote(stateHome())} ELECTRON_RUN_AS_NODE=1`,
    ...programs.map(
      ({ node, cli }) => `[ -f ${quote(cli)} ] && [ -x ${quote(node)} ] && exec ${quote(node)} ${quote(cli)} "$@"`,
    ),
    ...programs.map(({ cli }) => `[ -f ${quote(cli)} ] && command -v node >/dev/null && exec node ${quote(cli)} "$@"`),
    `[ "$1" = hook ] && exec echo ${quote(JSON.stringify({ systemMessage: GONE }))}`,
    `echo ${quote(GONE)} >&2; exit 2\n`,
  ].join('\n');
}

function batchScript(programs: Programs): string {
  const escaped = (path: string) => path.replaceAll('%', '%%');
  return [
    '@echo off & setlocal & chcp 65001 >nul',
    `set "COUNTERSIGN_HOME=${escaped(stateHome())}" & set ELECTRON_RUN_AS_NODE=1`,
    ...programs.map(
      ({ node, cli }) =>
        `if exist "${escaped(cli)}" if exist "${escaped(node)}" ("${escaped(node)}" "${escaped(cli)}" %* & exit /b)`,
    ),
    'echo {}\r\n',
  ].join('\r\n');
}

/** Puts this installation first. `assets` is its folder. */
export async function writeLauncher(assets: string): Promise<void> {
  const [file, own] = [launcherFile(), { node: process.execPath, cli: join(assets, 'cli.js') }];
  const list = join(dirname(file), 'programs.json');
  const known = Programs.parse(
    await readFile(list, 'utf8')
      .then(JSON.parse)
      .catch(() => []),
  );
  const programs = [own, ...known.filter(({ cli }) => cli !== own.cli && existsSync(cli))].slice(0, MOST_PROGRAMS);
  await mkdir(dirname(file), { recursive: true, mode: 0o700 });
  await writeFile(list, JSON.stringify(programs));
  // A hook may be reading the script just now.
  const draft = `${file}.${process.pid}`;
  await writeFile(draft, (isWindows() ? batchScript : shellScript)(programs), { mode: 0o700 });
  await rename(draft, file);
}

/** After an update of the extension. */
export async function refreshLauncher(assets: string): Promise<void> {
  if (existsSync(launcherFile())) await writeLauncher(assets);
}

/** They hold no user's name and do nothing where Countersign is not set up, so the files that have them can be committed. */
export function commandsFor(host: AgentHost): Commands {
  const file = launcherFile();
  if (isWindows()) {
    const path = file.replaceAll('\\', '/');
    return {
      hook: (name) => `${/\s/.test(path) ? `cmd /c "${path}"` : path} hook ${name} --host ${host}`,
      mcp: (folder) => ({ command: 'cmd', args: ['/c', file, 'mcp', ...(folder ? [folder] : [])] }),
    };
  }
  const inHome = pathUnder(homedir(), file);
  const word = inHome && /^[\w ./-]+$/.test(inHome) ? `"$HOME/${inHome}"` : quote(file);
  return {
    hook: (name) => `[ -x ${word} ] && exec ${word} hook ${name} --host ${host}; echo '{}'`,
    mcp: (folder) => ({ command: 'sh', args: ['-c', `exec ${word} mcp "$@"`, 'sh', ...(folder ? [folder] : [])] }),
  };
}
