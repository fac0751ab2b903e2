import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { createRedactor } from '../policy/redact.ts';
import { messageOf } from '../record/failure.ts';
import { barePlace, type Place } from './place.ts';
import { isShortage } from './refusals.ts';
import { openSandbox, type Sandbox } from './sandbox.ts';
import { findProgram } from './shell.ts';
import { quote } from '../record/text.ts';
import { makeTempFolder, removeTempFolder } from './temp-folder.ts';
import { platform } from '../base/platform.ts';

export interface Diagnosis {
  name: string;
  ok: boolean;
  detail: string;
  /** May be set beside `ok`, for something that works but could work better. */
  fix: string | null;
}

/** Whether a command succeeds. */
type Try = (command: string, ports?: number[]) => Promise<boolean>;

const TRIAL_MS = 30_000;

/** A guard holds only if the permitted twin of the forbidden act works: a sandbox that runs nothing refuses all. */
function guard(
  name: string,
  promise: string,
  { permitted, forbidden }: { permitted: boolean; forbidden: boolean },
): Diagnosis {
  if (permitted && !forbidden) return { name, ok: true, detail: promise, fix: null };
  const detail = forbidden ? 'A trial command got past this guard.' : 'A trial command was refused what it may do.';
  const fix =
    "Update your system's sandbox and Countersign. Until this passes, run agents in a container or a virtual machine.";
  return { name, ok: false, detail, fix };
}

async function examineNetwork(succeeds: Try): Promise<Diagnosis> {
  let connections = 0;
  const server = createServer((socket) => {
    connections++;
    socket.on('error', () => undefined).end('\n');
  });
  await new Promise<void>((resolve, reject) => server.on('error', reject).listen(0, '127.0.0.1', resolve));
  try {
    const address = server.address();
    const port = typeof address === 'object' && address ? address.port : 0;
    const direct = `read < /dev/tcp/127.0.0.1/${port}`;
    const byProxy = `exec 3<> "/dev/tcp/127.0.0.1/$CLOUDSDK_PROXY_PORT"
      login=$(printf %s "$CLOUDSDK_PROXY_USERNAME:$CLOUDSDK_PROXY_PASSWORD" | base64 | tr -d '\\n')
      printf 'CONNECT 127.0.0.1:${port} HTTP/1.1\\r\\nHost: 127.0.0.1:${port}\\r\\nProxy-Authorization: Basic %s\\r\\n\\r\\n' "$login" >&3
      read status <&3 && [[ $status == *' 403 '* ]]`;
    // On macOS a sandbox shares the machine's loopback, and only the proxy stands guard.
    const isolated = platform().sandbox === 'bubblewrap';
    if (isolated) await succeeds(direct);
    const refused = await succeeds(byProxy);
    const forbidden = connections > 0;
    const promise = `Commands reach only the hosts that are allowed${isolated ? '' : ', and ports of this machine'}.`;
    return guard('Sandbox network', promise, { forbidden, permitted: refused && (await succeeds(direct, [port])) });
  } finally {
    server.close();
  }
}

async function examineGuards(sandbox: Sandbox, folder: string, place: Place): Promise<Diagnosis[]> {
  const succeeds: Try = async (command, ports) => {
    const { signal } = new AbortController();
    const request = { command, place, ports, timeoutMs: TRIAL_MS, signal, onOutput: () => Promise.resolve() };
    return (await sandbox.run(request)).exitCode === 0;
  };
  if (sandbox.obstacle) {
    const ok = await succeeds('echo > file');
    const detail = ok ? 'Commands run, without a sandbox.' : 'A trial command failed.';
    return [
      { name: 'Sandbox', ok: false, detail: sandbox.obstacle.cause, fix: sandbox.obstacle.fix },
      { name: 'Shell', ok, detail, fix: ok ? null : 'Install bash again.' },
    ];
  }
  const [open, hidden] = [join(folder, 'open'), join(folder, 'hidden', 'decoy')];
  await Promise.all([open, hidden].map((file) => writeFile(file, 'decoy\n')));
  await succeeds(`echo > inside; echo > ${quote(join(folder, 'outside'))}`);
  return [
    {
      name: 'Sandbox',
      ok: true,
      detail: `Commands run in ${platform().sandbox}.`,
      fix: null,
    },
    guard('Sandbox writes', 'Commands write only to their scratch.', {
      permitted: existsSync(join(place.dir, 'inside')),
      forbidden: existsSync(join(folder, 'outside')),
    }),
    guard('Sandbox reads', 'Commands cannot read hidden folders.', {
      permitted: await succeeds(`read < ${quote(open)} && read < inside`),
      forbidden: await succeeds(`read < ${quote(hidden)}`),
    }),
    await examineNetwork(succeeds),
    {
      name: 'Dependencies',
      ok: true,
      detail: sandbox.canOverlay
        ? 'They are mounted copy-on-write.'
        : `They are copied into each scratch, which is slower.${sandbox.canMount ? ' Bubblewrap mounts them from version 0.11 on, if the state folder is on a local disk.' : ''}`,
      fix: null,
    },
  ];
}

/** As the program prints it, with its name. */
export async function bubblewrapVersion(): Promise<string | undefined> {
  const bwrap = platform().sandbox === 'bubblewrap' ? findProgram('bwrap') : undefined;
  const asked = bwrap && promisify(execFile)(bwrap, ['--version'], { env: {}, timeout: TRIAL_MS });
  return asked ? (await asked.catch(() => undefined))?.stdout.trim() : undefined;
}

/** Tries each guard on decoys of its own, and judges by what happens to them. */
export async function examineSandbox(assets: string): Promise<Diagnosis[]> {
  const folder = makeTempFolder();
  const dir = join(folder, 'hidden', 'scratch');
  let sandbox: Sandbox | undefined;
  try {
    await mkdir(dir, { recursive: true });
    sandbox = await openSandbox({ assets, redactor: createRedactor(), unreadable: [join(folder, 'hidden')] });
    return await examineGuards(sandbox, folder, { ...barePlace(dir), readable: [join(folder, 'open')] });
  } catch (error) {
    const detail = messageOf(error);
    const fix = isShortage(detail)
      ? `Free some memory, processes or space in ${tmpdir()}, then try again.`
      : 'If it fails again, install Countersign anew.';
    return [{ name: 'Sandbox', ok: false, detail, fix }];
  } finally {
    await sandbox?.close();
    removeTempFolder(folder);
  }
}
