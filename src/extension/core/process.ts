import { fork } from 'node:child_process';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { BirpcReturn } from 'birpc';
import type { FrontEnd } from '../../api/client.ts';
import type { Model } from '../../models/model.ts';
import { Failure } from '../../record/failure.ts';
import type { CoreFunctions } from './main.ts';
import { connectProcess, type EditorFunctions } from './rpc.ts';

export type Core = BirpcReturn<CoreFunctions, EditorFunctions>;

export interface CoreProcess {
  core: Core;
  end(): void;
}

/** What only the editor has. */
export type EditorSide = Pick<FrontEnd, 'assets' | 'model'> &
  Pick<EditorFunctions, 'changed' | 'modelChoices' | 'unsavedFiles' | 'onRecovery'>;

function functionsOf({ assets: _, model: open, ...rest }: EditorSide): EditorFunctions {
  const models = new Map<number, Model>();
  const calls = new Map<number, AbortController>();
  let lastHandle = 0;
  return {
    ...rest,
    async openModel(choice) {
      const model = await open(choice);
      models.set(++lastHandle, model);
      const { provider, id, endpoint, price, peer, secrets } = model;
      return { provider, id, endpoint, price, peer, secrets, handle: lastHandle };
    },
    closeModel: (handle) => void models.delete(handle),
    respond(handle, call, request) {
      const controller = new AbortController();
      calls.set(call, controller);
      return models
        .get(handle)!
        .respond({ ...request, signal: controller.signal })
        .finally(() => calls.delete(call));
    },
    abort: (call) => calls.get(call)?.abort(),
  };
}

/**
 * Runs the core in a process of its own, so that no parse, diff or large ledger holds up the editor's other extensions,
 * and activation loads none of it. `onCrash` hears of an end that `end` did not ask for.
 */
export function startCore(editor: EditorSide, onCrash: (failure: Failure) => void): CoreProcess {
  const child = fork(join(editor.assets, 'core.js'), [editor.assets], {
    cwd: tmpdir(),
    execArgv: [],
    serialization: 'advanced',
    stdio: ['ignore', 'ignore', 'pipe', 'ipc'],
  });
  let ended = false;
  const core = connectProcess<CoreFunctions, EditorFunctions>(child, functionsOf(editor));
  const gone = (cause: string) => {
    const failure = new Failure('incomplete', 'core-ended', `Countersign's process ended (${cause}). No work is lost.`);
    void core.$rejectPendingCalls(({ reject }) => reject(failure));
    core.$close();
    if (!ended) onCrash(failure);
    ended = true;
  };
  child.on('error', (error) => gone(error.message));
  child.on('exit', (code, signal) => gone(signal ?? `exit status ${code}`));
  child.stderr?.setEncoding('utf8').on('data', (text: string) => console.error(`Countersign: ${text}`));
  return {
    core,
    end() {
      ended = true;
      if (child.connected) child.disconnect();
    },
  };
}
