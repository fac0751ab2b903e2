import { effectsOf } from '../policy/effects.ts';
import { judgeHost } from '../policy/judge.ts';
import type { BlobId } from '../record/evidence.ts';
import type { CommandRequest, CommandResult } from '../sandbox/sandbox.ts';
import { deny, refusalOf } from './gate.ts';
import { type Actor, noteEffect } from './session.ts';
import type { Workbench } from './workbench.ts';
import { IN_SCRATCH } from '../record/turn.ts';

type Request = Omit<CommandRequest, 'place' | 'signal' | 'onOutput' | 'askHost' | 'onHost'>;

/**
 * Runs an agent's command, and records its log and whatever it does beyond the scratch. An effect is recorded before
 * it can happen, so that a crash loses none. `refusals` says why each refused host was refused.
 */
export async function runCommand(
  actor: Actor,
  { sandbox, place }: Pick<Workbench, 'sandbox' | 'place'>,
  request: Request,
): Promise<CommandResult & { log: BlobId; refusals: string[] }> {
  const { role, session, signal } = actor;
  const { ledger, redactor, policy } = session;
  const command = await redactor.text(request.command);
  if (!sandbox.status.sandboxed) {
    await noteEffect(session, { kind: 'unsandboxed', detail: command });
    for (const effect of effectsOf(command)) await noteEffect(session, effect);
  }

  // In the sandbox, a command that reaches no host changes nothing but its scratch.
  async function onHost(host: string): Promise<void> {
    await noteEffect(session, { kind: 'network', detail: `${host}, reached by ${command}` });
    for (const effect of effectsOf(command)) if (effect.kind !== 'network') await noteEffect(session, effect);
  }
  const ended = new AbortController();
  const answers = new Map<string, Promise<string | undefined>>();
  async function askHost(host: string): Promise<boolean> {
    const asking = { detail: `For the command:\n${command}`, cancelSignal: ended.signal };
    answers.set(host, refusalOf(actor, `connect to ${host}`, judgeHost(policy, role, host), asking));
    return (await answers.get(host)) === undefined;
  }

  const { blob: log, value: result } = await ledger.blobs
    .capture((onOutput) =>
      sandbox.run({ ...request, env: { ...request.env, [IN_SCRATCH]: '1' }, place, signal, askHost, onHost, onOutput }),
    )
    .finally(() => {
      ended.abort();
      return Promise.allSettled(answers.values());
    });
  await ledger.append({ type: 'command-ran', agent: actor.id, command, exitCode: result.exitCode, log });
  const refusals = [];
  for (const host of new Set([...result.hostsRefused, ...answers.keys()])) {
    const rule = await (answers.get(host)?.catch(() => undefined) ?? 'one command tried too many hosts');
    if (rule === undefined) continue;
    await deny(actor, `connect to ${host}`, rule);
    refusals.push(`The network is closed to ${host}: ${rule}.`);
  }
  signal.throwIfAborted();
  return { ...result, log, refusals };
}
