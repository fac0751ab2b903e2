import { type Command, InvalidArgumentError } from 'commander';
import { Failure } from '../../record/failure.ts';
import { entriesOf, type LocalSetup } from '../../record/local-setup.ts';
import { displayPath } from '../../record/path.ts';
import type { Remedy } from '../../record/remedy.ts';
import type { Api } from '../../api/client.ts';
import { conclude, runRound } from '../follow.ts';
import { withApi } from '../host.ts';
import { type RoundOptions, withRoundOptions } from '../options.ts';
import { table } from '../render/table.ts';
import { answer, tell } from '../terminal.ts';

interface AllowOptions extends RoundOptions {
  variable?: string[];
  file?: string[];
  host?: string[];
  port?: number[];
}

const repeated = (value: string, earlier: string[] = []) => [...earlier, value];

function ports(text: string, earlier: number[] = []): number[] {
  if (/^\d{1,5}$/.test(text)) return [...earlier, Number(text)];
  throw new InvalidArgumentError('Write the number of a port.');
}

function show(work: (api: Api) => Promise<LocalSetup>): Promise<void> {
  return withApi(async (api) => {
    const local = await work(api);
    const rows = entriesOf(local).map(({ kind, name, detail = '' }) => [kind, displayPath(name), detail]);
    const listing = `Kept for this checkout:\n${table(rows)}\nTo take one back: countersign local forget NAME`;
    answer(local, rows.length > 0 ? listing : 'Nothing is kept for this checkout.');
  });
}

function keep(kind: 'check' | 'setup', command: string, options: { add?: boolean } = {}): Promise<void> {
  return show(async (api) => {
    const before = entriesOf(await api.localSetup());
    const local = await api.keepCommand({ kind, command, ...options });
    const kept = entriesOf(local).filter((entry) => entry.kind === kind);
    const gone = before.filter((old) => old.kind === kind && !kept.some(({ name }) => name === old.name));
    for (const { name } of gone) tell(`It replaces: ${name}`);
    if (gone.length > 0 && kind === 'check') tell('To keep several checks, give the later ones with --add.');
    return local;
  });
}

function allow(id: string | undefined, options: AllowOptions): Promise<void> {
  const { variable = [], file = [], host = [], port = [] } = options;
  const remedies: Remedy[] = [
    ...variable.map((name) => ({ kind: 'variable' as const, name })),
    ...file.map((path) => ({ kind: 'file' as const, path })),
    ...host.map((name) => ({ kind: 'host' as const, host: name })),
    ...port.map((number) => ({ kind: 'port' as const, port: number })),
  ];
  if (remedies.length === 0)
    throw new Failure('usage', 'bad-usage', 'Say what to allow, with --variable, --file, --host or --port.');
  if (id === undefined) return show((api) => api.allow({ remedies }));
  return runRound(options, async (api) => {
    const task = await api.show({ id });
    await api.allow({ remedies, id: task.id });
    return api.recheck({ id: task.id, budget: options.budget });
  });
}

export function addLocalCommands(program: Command): void {
  withRoundOptions(
    program
      .command('allow [id]')
      .description("let this checkout's checks have something of yours, then recheck the task"),
  )
    .option('--variable <name>', 'a variable of your environment', repeated)
    .option('--file <path>', 'an ignored or hidden file or folder', repeated)
    .option('--host <host>', 'a host on the network', repeated)
    .option('--port <number>', 'a service on this machine', ports)
    .action(allow);

  program
    .command('mark-known <id> [test...]')
    .description('mark tests that fail before the change too as known failures; with none named, all of them')
    .requiredOption('--reason <text>', 'why they fail')
    .action((id: string, tests: string[], { reason }: { reason: string }) =>
      withApi(async (api) => conclude(api, await api.markKnown({ id, tests, reason }))),
    );

  const local = program
    .command('local')
    .description('list or change what you keep for this checkout, uncommitted')
    .argument('[command...]', '', () => {
      throw new Failure(
        'usage',
        'bad-usage',
        'After local comes check, setup or forget. By itself it lists what is kept.',
      );
    })
    .usage('[command]')
    .action(() => show((api) => api.localSetup()));
  local
    .command('check <command>')
    .description('run this in place of the detected checks, and of the ones you kept before')
    .option('--add', 'keep your earlier checks too')
    .action((command: string, options: { add?: boolean }) => keep('check', command, options));
  local
    .command('setup <command>')
    .description('run this in each fresh copy first')
    .action((command: string) => keep('setup', command));
  local
    .command('forget [name...]')
    .description('take these back; with none named, everything')
    .action((names: string[]) => show((api) => api.forgetLocal({ names })));
}
