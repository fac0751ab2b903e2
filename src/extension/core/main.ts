// The entry of the core's process. It never imports `vscode`: all that it has of the editor is `EditorFunctions`.
import { setTimeout as sleep } from 'node:timers/promises';
import { apiOf, type CommandName, type Connection, type FrontEnd } from '../../api/client.ts';
import { connect } from '../../api/connect.ts';
import { createSample, type Diagnosis, doctor, forSharing, isSample, SAMPLE_BRIEF } from '../../api/machine.ts';
import type { Model } from '../../models/model.ts';
import type { ModelChoice } from '../../record/model-choice.ts';
import { connectProcess, type EditorFunctions, quietly } from './rpc.ts';
import { connectedHosts, connectHost, disconnectHost, planConnection } from '../../connect/install/connection.ts';
import { refreshLauncher } from '../../connect/install/launcher.ts';
import { afterConnecting, examineHooks, patchOf } from '../../connect/install/report.ts';
import type { AgentHost } from '../../record/turn.ts';

const FINISH_LIMIT_MS = 5000;

const connections = new Map<string, Connection>();
const underWay = new Set<Promise<unknown>>();
const unusedModels = new FinalizationRegistry<number>((handle) => quietly(editor.closeModel(handle)));
let lastCall = 0;

/** An agent's tools hold code, so only their definitions go to the editor. */
async function openModel(choice: ModelChoice): Promise<Model> {
  const { handle, ...model } = await editor.openModel(choice);
  const respond: Model['respond'] = async ({ signal, tools, ...request }) => {
    signal.throwIfAborted();
    const call = ++lastCall;
    const abort = () => quietly(editor.abort(call));
    signal.addEventListener('abort', abort);
    const definitions = tools.map(({ name, description, schema }) => ({ name, description, schema }));
    return editor
      .respond(handle, call, { ...request, tools: definitions })
      .finally(() => signal.removeEventListener('abort', abort));
  };
  unusedModels.register(respond, handle);
  return { ...model, respond };
}

const frontEnd: FrontEnd = {
  assets: process.argv[2]!,
  attended: true,
  readOnly: true,
  model: openModel,
  modelChoices: () => editor.modelChoices(),
  unsavedFiles: () => editor.unsavedFiles(),
  onRecovery: (message) => quietly(editor.onRecovery(message)),
};

const functions = {
  trust: () => void (frontEnd.readOnly = false),
  /** Several folders of one checkout share a connection. */
  async open(folder: string) {
    const connection = await connect(folder, frontEnd);
    const { root, commands } = connection;
    if (connections.has(root)) await connection.close();
    else
      connections
        .set(root, connection)
        .get(root)!
        .watch((task) => quietly(editor.changed(root, task)));
    return { root, commands };
  },
  call(root: string, name: CommandName, input: unknown) {
    const result = connections
      .get(root)!
      .call(name, input)
      .finally(() => underWay.delete(result));
    if (name !== 'wait') underWay.add(result);
    return result;
  },
  async close(root: string) {
    await connections.get(root)?.close();
    connections.delete(root);
  },
  connectedHosts,
  previewConnection: async (root: string, host: AgentHost, remove: boolean) =>
    patchOf(await planConnection(root, host, remove)),
  connectHost: (root: string, host: AgentHost) =>
    connectHost(root, host, frontEnd.assets).then(() => afterConnecting(host, frontEnd.assets)),
  disconnectHost: (root: string, host: AgentHost) => disconnectHost(root, host).then(() => undefined),
  /** `own` are the rows that only the editor can fill. */
  async doctor(editorName: string, own: Diagnosis[]) {
    const hooks = await Promise.all([...connections.values()].map((one) => examineHooks(apiOf(one))));
    return [...(await doctor(frontEnd.assets, editorName)), ...(await forSharing([...own, ...hooks.flat()]))];
  },
  createSample: () => createSample(frontEnd.assets),
  /** The brief of the sample, if that is what the checkout holds. */
  sampleBrief: async (root: string) => ((await isSample(root)) ? SAMPLE_BRIEF : undefined),
};

export type CoreFunctions = typeof functions;

const editor = connectProcess<EditorFunctions, object>(process, functions);
refreshLauncher(frontEnd.assets).catch(console.error);
// The extension host only logs these too. One stray rejection must not end every running task.
process.on('unhandledRejection', console.error);

// The window has closed or reloaded. An accept may finish, and rounds end with the process: they show as interrupted.
process.on('disconnect', () => {
  quietly(Promise.race([Promise.allSettled(underWay), sleep(FINISH_LIMIT_MS)]).then(() => process.exit(0)));
});
