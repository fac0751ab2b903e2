import { readFile } from 'node:fs/promises';
import { connect } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Check } from '../record/check.ts';
import { Failure } from '../record/failure.ts';
import type { Redacted } from '../record/text.ts';
import type { CommandRequest } from './command.ts';
import { barePlace } from './place.ts';
import type { Sandbox } from './sandbox.ts';
import { quote } from '../record/text.ts';
import { makeTempFolder, removeTempFolder } from './temp-folder.ts';

const START_SECONDS = 120;
const STOP_SECONDS = 60;
const POLL_MS = 25;

interface Surroundings {
  sandbox: Sandbox;
  /** The checkout. */
  root: string;
  signal: AbortSignal;
}

function listens(port: number): Promise<boolean> {
  return new Promise((resolve) => {
    const socket = connect({ host: 'localhost', port, autoSelectFamily: true });
    socket.on('error', () => resolve(false));
    socket.on('connect', () => {
      socket.destroy();
      resolve(true);
    });
  });
}

/** The first of the ports on which nothing accepts a connection. */
export async function silentPort(ports: number[] = []): Promise<number | undefined> {
  for (const port of ports) if (!(await listens(port))) return port;
  return undefined;
}

/**
 * Runs `work` between a check's `start` and `stop`. A service has to outlive its command and be reachable from the
 * check, so both run outside the sandbox. They run in the checkout, where no agent can have changed their scripts.
 */
export async function whileStarted<T>(
  check: Check,
  { sandbox, root, signal }: Surroundings,
  given: Pick<CommandRequest, 'env' | 'secrets'> & {
    onOutput(text: Redacted): Promise<void>;
    onStopFault(text: string): Promise<void>;
  },
  work: () => Promise<T>,
): Promise<T> {
  // Not below the sandbox's temp folder: the check could then tamper with what `stop` reads.
  const temp = makeTempFolder();
  const statusFile = join(temp, 'start-status');
  const common = {
    place: barePlace(root, temp),
    cwd: check.cwd,
    env: given.env,
    secrets: given.secrets,
    outside: true,
  };
  const end = new AbortController();
  let tail = '';
  let starting = true;

  // The shell stays after `start` returns, so that what it left in the background lives as long as the check.
  const session = sandbox.run({
    ...common,
    command: `"$BASH" -c -- ${quote(check.start ?? ':')}; echo $? > ${quote(statusFile)}; while sleep 3600; do :; done`,
    ifAbandoned: check.stop,
    timeoutMs: Infinity,
    signal: end.signal,
    // A server's later chatter would land in the middle of the test report.
    onOutput: async (text) => {
      tail = (tail + text).slice(-1000);
      if (starting) await given.onOutput(text);
    },
  });
  const sessionEnded = session.then(
    () => true,
    () => true,
  );

  /** Why the service is not ready, or undefined once it is. */
  async function startFault(): Promise<string | undefined> {
    const seconds = check.timeout ?? START_SECONDS;
    const deadline = Date.now() + seconds * 1000;
    for (;;) {
      signal.throwIfAborted();
      const status = (await readFile(statusFile, 'utf8').catch(() => '')).trim();
      if (status && status !== '0') return `exited with status ${status}`;
      const port = status ? await silentPort(check.ports) : undefined;
      if (status && port === undefined) return undefined;
      if (Date.now() > deadline) {
        return status
          ? `left nothing listening on port ${port} within ${seconds} s`
          : `did not return within ${seconds} s. If it runs a server in the foreground, end it with &`;
      }
      if (await Promise.race([sessionEnded, sleep(POLL_MS, false)])) return 'was ended by a signal';
    }
  }

  async function stop(command: string): Promise<void> {
    // Stop must not cancel the clean-up that it causes.
    const request = { ...common, command, timeoutMs: STOP_SECONDS * 1000, signal: new AbortController().signal };
    const { exitCode } = await sandbox.run({ ...request, onOutput: (text) => given.onOutput(text) });
    if (exitCode !== 0) await given.onStopFault(`The stop command of ${check.id} failed. Its service may still run.`);
  }

  let fault;
  try {
    fault = await startFault();
    if (fault === undefined) {
      starting = false;
      return await work();
    }
  } finally {
    try {
      if (check.stop !== undefined) await stop(check.stop);
    } finally {
      end.abort();
      await session.finally(() => removeTempFolder(temp));
    }
  }
  const output = tail.trim() ? ` Its output ends:\n${tail.trim()}` : '';
  throw new Failure('usage', 'service-failed', `The start command of the check ${check.id} ${fault}.${output}`);
}
