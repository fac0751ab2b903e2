import { createHash } from 'node:crypto';
import { join } from 'node:path';
import { takeLease, type Lease } from '../ledger/lease.ts';
import { effectsOf } from '../policy/effects.ts';
import type { Effect } from '../record/agent.ts';
import type { Check } from '../record/check.ts';
import { Failure } from '../record/failure.ts';
import type { Answer, Ask } from '../record/question.ts';
import type { Redacted } from '../record/text.ts';
import type { Sandbox } from './sandbox.ts';
import { serviceVariables } from './service-variables.ts';
import { silentPort, whileStarted } from './service.ts';

export interface ServiceContext {
  sandbox: Sandbox;
  /** The checkout. */
  root: string;
  /** The state folder. */
  home: string;
  task: string;
  ask: Ask;
  signal: AbortSignal;
  onProgress(text: string): Promise<void>;
  onEffect(effect: Effect): Promise<void>;
}

/** A check runs several times in a task, some at once. The person is asked once. */
const answers = new WeakMap<Sandbox, Map<string, Promise<Answer>>>();

async function approveOutside(check: Check, context: ServiceContext): Promise<void> {
  const asked = answers.get(context.sandbox) ?? new Map<string, Promise<Answer>>();
  answers.set(context.sandbox, asked);
  const answer =
    asked.get(check.id) ??
    context.ask({
      kind: 'approval',
      asker: 'harness',
      action: `Run outside the sandbox: ${check.run}`,
      rule: `The check ${check.id} has "sandbox": false. It runs the changed code with your files and network in reach.`,
      choices: [
        { choice: 'task', label: 'Allow for this task' },
        { choice: 'always', label: 'Always allow in this workspace' },
        { choice: 'deny', label: 'Do not run it' },
      ],
    });
  asked.set(check.id, answer);
  if ((await answer).choice === 'deny') {
    const step = 'Approve it when asked, or remove "sandbox": false from the check.';
    throw new Failure('refused', 'not-approved', `The check ${check.id} may not run outside the sandbox. ${step}`);
  }
  await context.onEffect({
    kind: 'unsandboxed',
    detail: `The check ${check.id} ran outside the sandbox: ${check.run}`,
  });
}

/** A service that is started and stopped cannot be shared, so it has a lock even when the check names none. */
function takeLock(check: Check, context: ServiceContext): Promise<Lease> | undefined {
  if (check.lock === undefined && check.start === undefined && check.stop === undefined) return undefined;
  const name = JSON.stringify(check.lock ?? [context.root, check.start, check.stop]);
  const path = join(context.home, 'locks', `${createHash('sha256').update(name).digest('hex').slice(0, 16)}.json`);
  const what = check.lock === undefined ? `the service of ${check.id}` : `the lock ${name}`;
  return takeLease(path, `the check ${check.id} of task ${context.task}`, {
    signal: context.signal,
    onWait: (holder) => context.onProgress(`Waiting for ${what}, held by ${holder}`),
  });
}

/** Gives `run` what the check declares, with its lock held and its service up. `run` adds `extra` to its commands. */
export async function withServices<T>(
  check: Check,
  context: ServiceContext,
  onOutput: (text: Redacted) => Promise<void>,
  run: (extra: { env: Record<string, string>; secrets: string[]; ports: number[]; outside: boolean }) => Promise<T>,
): Promise<T> {
  const { env, secrets } = await serviceVariables(check, context.root);
  const outside = check.sandbox === false;
  if (outside) await approveOutside(check, context);
  const ports = check.ports ?? [];

  async function work(): Promise<T> {
    if (ports.length > 0) {
      await context.onEffect({
        kind: 'service',
        detail: `The check ${check.id} could reach local port ${ports.join(', ')}`,
      });
    }
    // Only with a way out of its scratch can a check's install or migration last.
    const lasting = [check.start ?? '', ports.length > 0 || outside ? check.run : ''].flatMap(effectsOf);
    for (const effect of lasting) await context.onEffect(effect);
    return run({ env, secrets, ports, outside });
  }

  const lock = await takeLock(check, context);
  try {
    if (check.start === undefined) {
      const port = await silentPort(ports);
      if (port !== undefined) await context.onProgress(`Nothing listens on port ${port}, which ${check.id} declares`);
      if (check.stop === undefined) return await work();
    } else {
      await context.onProgress(`Starting the service of ${check.id}`);
      await context.onEffect({ kind: 'service', detail: `The service of ${check.id} was started outside the sandbox` });
    }
    const onStopFault = (detail: string) => context.onEffect({ kind: 'service', detail });
    return await whileStarted(check, context, { env, secrets, onOutput, onStopFault }, work);
  } finally {
    await lock?.release();
  }
}
