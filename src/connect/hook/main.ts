// The entry of `countersign hook`. Whatever happens, it prints one JSON object and exits with 0.
import { text } from 'node:stream/consumers';
import { parseArgs } from 'node:util';
import {
  type HookName,
  type HookOutcome,
  inConversation,
  noteFired,
  noteStart,
  noteStop,
  openWorkspace,
} from '../../api/hooks.ts';
import { pathUnder } from '../../base/files.ts';
import { stateHome } from '../../base/state-home.ts';
import { Failure, messageOf } from '../../record/failure.ts';
import { AgentHost, IN_SCRATCH } from '../../record/turn.ts';
import { HOOK_SECONDS } from '../hosts.ts';
import { outputFor, readPayload } from './payload.ts';

/** The part of a host's time limit after which the checks are stopped, and after which we give up. */
const [CHECKS_SHARE, OWN_SHARE] = [0.93, 0.97];

let host: AgentHost = 'claude';
let hook: HookName = 'stop';

function answer(outcome: HookOutcome): void {
  // A pipe may take the line in parts.
  process.stdout.write(`${JSON.stringify(outputFor(host, hook, outcome))}\n`, () => process.exit(0));
  process.stdout.write = () => true;
}

function fail(error: unknown): void {
  // An agent may well work outside any repository.
  const isElsewhere = error instanceof Failure && error.code === 'no-repository';
  answer(
    isElsewhere
      ? {}
      : {
          message: `Countersign could not ${hook === 'start' ? 'take a snapshot' : 'check this turn'}. ${messageOf(error)}`,
        },
  );
}

function readArguments(): void {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    strict: false,
    options: { host: { type: 'string' } },
  });
  const [name, named] = [positionals[1], AgentHost.safeParse(values.host).data];
  if ((name !== 'start' && name !== 'stop') || !named)
    throw new Error(`Bad usage. Write: countersign hook start|stop --host ${AgentHost.options.join('|')}`);
  [hook, host] = [name, named];
}

async function run(): Promise<HookOutcome> {
  readArguments();
  const limit = HOOK_SECONDS[hook] * 1000;
  setTimeout(() => fail(new Error('It ran out of time.')), limit * OWN_SHARE);
  const signal = AbortSignal.timeout(limit * CHECKS_SHARE);
  const { folder, prompt, isInterrupted, isRetry, ...which } = readPayload(
    process.stdin.isTTY ? '' : await text(process.stdin),
    host,
  );
  ({ host } = which);
  if (process.env[IN_SCRATCH]) return {};
  const ws = await openWorkspace(folder, stateHome());
  if (pathUnder(ws.home, ws.root) !== undefined) return {};
  return inConversation(ws, which, signal, async () => {
    await noteFired(ws, host, hook);
    const outcome =
      hook === 'stop'
        ? await noteStop(ws, { ...which, isInterrupted, isRetry })
        : (await noteStart(ws, which, prompt))
          ? undefined
          : {};
    if (outcome) return outcome;
    const { finishHook } = await import('./finish.ts');
    return finishHook(ws.root, which, signal);
  }).finally(() => ws.close());
}

process.stdout.on('error', () => process.exit(0));
process.on('uncaughtException', fail);
run().then(answer, fail);
