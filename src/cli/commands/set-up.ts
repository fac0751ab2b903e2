import type { Command } from 'commander';
import { createSample } from '../../api/machine.ts';
import type { Api } from '../../api/client.ts';
import { examine } from '../doctor.ts';
import { ASSETS, withApi } from '../host.ts';
import { providerOption } from '../model-options.ts';
import { table } from '../render/table.ts';
import { answer } from '../terminal.ts';

const megabytes = (bytes: number) => `${(bytes / 1e6).toFixed(1)} MB`;

async function disk(api: Api, clean: boolean): Promise<void> {
  const freed = clean ? (await api.cleanUp()).freed : 0;
  const use = await api.diskUse();
  const rows = [
    ...use.parts.map(({ name, bytes }) => [name, megabytes(bytes)]),
    ['Total', `${megabytes(use.bytes)} (limit ${megabytes(use.limit)})`],
  ];
  answer({ ...use, freed }, `${clean ? `Freed ${megabytes(freed)}.\n` : ''}${table(rows)}`);
}

export function addSetUpCommands(program: Command): void {
  program
    .command('doctor')
    .description("try git, the sandbox, a small task and this repository's set-up, and say what to mend")
    .addOption(providerOption('--provider <name>', 'the provider whose set-up to read'))
    .action(examine);

  program
    .command('disk')
    .description("show what this repository's tasks take on disk")
    .option('--clean', 'first free idle scratches, caches, and the changes of rejected tasks')
    .action(({ clean = false }: { clean?: boolean }) => withApi((api) => disk(api, clean)));

  program
    .command('sample [folder]')
    .description('make a small project with a bug to try Countersign on')
    .action(async (folder: string | undefined) => {
      const root = await createSample(ASSETS, folder);
      answer({ root }, `The sample is in ${root}\nThere, with no key needed: countersign run --replay`);
    });
}
