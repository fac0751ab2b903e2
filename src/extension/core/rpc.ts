/** The calls between the extension host and the core's process. Neither end imports `vscode` here. */
import { type BirpcReturn, createBirpc } from 'birpc';
import type { FrontEnd } from '../../api/client.ts';
import { type Model, ModelFailure, type ModelReply, type ModelRequest } from '../../models/model.ts';
import { Failure } from '../../record/failure.ts';
import type { ModelChoice } from '../../record/model-choice.ts';

/** What the core asks of the editor. Models stay there, with the keys, and are named by a number. */
export interface EditorFunctions extends Required<Pick<FrontEnd, 'modelChoices' | 'unsavedFiles' | 'onRecovery'>> {
  changed(root: string, task: string): void;
  openModel(choice: ModelChoice): Promise<Omit<Model, 'respond'> & { handle: number }>;
  closeModel(handle: number): void;
  respond(handle: number, call: number, request: Omit<ModelRequest, 'signal'>): Promise<ModelReply>;
  abort(call: number): void;
}

interface Channel {
  send?(message: object, sent: () => void): unknown;
  on(event: 'message', listener: (message: unknown) => void): unknown;
}

const KINDS = { model: ModelFailure, failure: Failure, error: Error };
type Packed = { packed: keyof typeof KINDS; fields: object };

/** Copying an error between processes keeps only its message and its stack. */
function pack({ e: error, ...message }: { e?: unknown }): object {
  if (!(error instanceof Error)) return { ...message, e: error };
  const packed = error instanceof ModelFailure ? 'model' : error instanceof Failure ? 'failure' : 'error';
  const { name, message: text, stack } = error;
  return { ...message, e: { packed, fields: { ...(packed === 'error' ? {} : error), name, message: text, stack } } };
}

function unpack({ e: error, ...message }: { e?: Packed }): object {
  if (!error?.packed) return { ...message, e: error };
  return {
    ...message,
    e: Object.assign(Object.setPrototypeOf(new Error(), KINDS[error.packed].prototype), error.fields),
  };
}

export function connectProcess<Remote extends object, Local extends object>(
  channel: Channel,
  functions: Local,
): BirpcReturn<Remote, Local> {
  return createBirpc<Remote, Local>(functions, {
    // With a callback, sending to a process that has just gone is no uncaught error.
    post: (message: object) => void channel.send?.(message, () => undefined),
    on: (listener) => void channel.on('message', listener),
    serialize: pack,
    deserialize: unpack,
    // A round takes as long as it takes.
    timeout: -1,
  });
}

/** For a call whose only way to fail is that the other side has gone. */
export function quietly(call: unknown): void {
  Promise.resolve(call).catch(() => undefined);
}
