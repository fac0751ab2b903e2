import { effectsOf } from '../policy/effects.ts';
import type { Effect } from '../record/agent.ts';
import type { BlobId } from '../record/evidence.ts';
import type { CommandRequest, CommandResult } from '../sandbox/sandbox.ts';
import { type Actor, noteEffect } from './session.ts';
import type { Workbench } from './workbench.ts';

type Request = Omit<CommandRequest, 'place' | 'signal' | 'onOutput'>;

/** Runs an agent's command, and records its log and whatever it did beyond the scratch. */
export async function runCommand(
  actor: Actor,
  { sandbox, place, secrets }: Workbench,
  request: Request,
): Promise<CommandResult & { log: BlobId }> {
  const { ledger, redactor } = actor.session;
  const { blob: log, value: result } = await ledger.blobs.capture((onOutput) =>
    sandbox.run({ ...request, place, secrets, signal: actor.signal, onOutput }),
  );
  const command = await redactor.text(request.command);
  await ledger.append({ type: 'command-ran', agent: actor.id, command, exitCode: result.exitCode, log });
  for (const host of result.hostsRefused) {
    await ledger.append({
      type: 'denied',
      agent: actor.id,
      action: `connect to ${host}`,
      rule: 'the host is not allowed',
    });
  }
  // In the sandbox, a command that reached no host changed nothing but its scratch.
  const contained = result.sandboxed && !result.hostsReached.length;
  const effects: Effect[] = [
    ...(result.sandboxed ? [] : [{ kind: 'unsandboxed' as const, detail: command }]),
    ...result.hostsReached.map((host) => ({ kind: 'network' as const, detail: `${host}, reached by ${command}` })),
    ...(contained ? [] : effectsOf(command).filter(({ kind }) => kind !== 'network' || !result.sandboxed)),
  ];
  for (const effect of effects) await noteEffect(actor.session, effect);
  actor.signal.throwIfAborted();
  return { ...result, log };
}
