// The entry of the core's process. It never imports `vscode`: all that it has of the editor is the `Host`.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Model, ToolDefinition } from '../../models/model.ts';
import { doctor } from '../../supervisor/doctor.ts';
import { createSample, isSample, SAMPLE_BRIEF } from '../../supervisor/sample.ts';
import { type Host, Supervisor } from '../../supervisor/supervisor.ts';
import { Bridge, type Message, quietly } from './bridge.ts';

const FINISH_LIMIT_MS = 5000;

const underWay = new Set<unknown>();

/** A supervisor's methods as plain functions, which the bridge can lend. */
function methodsOf(supervisor: Supervisor): object {
  const names = Object.getOwnPropertyNames(Supervisor.prototype).filter((name) => name !== 'constructor');
  const methods = names.map((name) => {
    const method = async (...args: unknown[]) => {
      const result: unknown = Reflect.apply(Reflect.get(supervisor, name), supervisor, args);
      underWay.add(result);
      return Promise.resolve(result).finally(() => underWay.delete(result));
    };
    return [name, method];
  });
  return { ...Object.fromEntries(methods), root: supervisor.root };
}

/** Models stay in the editor, which has the keys. An agent's tools hold code, so only their definitions go there. */
function fromAfar(model: Model): Model {
  const definitionOf = ({ name, description, schema }: ToolDefinition) => ({ name, description, schema });
  return { ...model, respond: (request) => model.respond({ ...request, tools: request.tools.map(definitionOf) }) };
}

function serve(editor: Host) {
  const host: Host = { ...editor, model: async (choice) => fromAfar(await editor.model(choice)) };
  return {
    open: async (folder: string) => methodsOf(await Supervisor.open(folder, host)),
    trust: async () => void (host.readOnly = false),
    doctor: () => doctor(host.assets),
    createSample: () => createSample(host.assets),
    isSample,
    sampleBrief: SAMPLE_BRIEF,
  };
}

export type Served = ReturnType<typeof serve>;

// With a callback, sending to an editor that has just gone is no uncaught error.
const bridge = new Bridge((message) => process.send?.(message, () => undefined), serve);
process.on('message', (message: Message) => bridge.receive(message));
// The extension host only logs these too. One stray rejection must not end every running task.
process.on('unhandledRejection', console.error);

// The window has closed or reloaded. An accept may finish, and rounds end with the process: they show as interrupted.
process.on('disconnect', () => {
  const finished = Promise.race([Promise.allSettled(underWay), sleep(FINISH_LIMIT_MS)]);
  quietly(() => finished.then(() => process.exit(0)));
});
