import type { Command } from 'commander';
import { createSample } from '../../supervisor/sample.ts';
import type { Supervisor } from '../../supervisor/supervisor.ts';
import { examine } from '../doctor.ts';
import { ASSETS, withSupervisor } from '../host.ts';
import { table } from '../render/table.ts';
import { answer } from '../terminal.ts';

const megabytes = (bytes: number) => `${(bytes / 1e6).toFixed(1)} MB`;

async function disk(supervisor: Supervisor, clean: boolean): Promise<void> {
  const freed = clean ? (await supervisor.cleanUp()).freed : 0;
  const use = await supervisor.diskUse();
  const rows = [
    ...use.parts.map(({ name, bytes }) => [name, megabytes(bytes)]),
    ['Total', `${megabytes(use.bytes)} (limit ${megabytes(use.limit)})`],
  ];
  answer({ ...use, freed }, `${clean ? `Freed ${megabytes(freed)}.\n` : ''}${table(rows)}`);
}

export function addSetUpCommands(program: Command): void {
  program
    .command('doctor')
    .description("try git, the sandbox and this repository's set-up, and say what to mend")
    .action(examine);

  program
    .command('disk')
    .description("show what this repository's tasks take on disk")
    .option('--clean', 'first free idle scratches, caches, and the changes of rejected tasks')
    .action(({ clean = false }: { clean?: boolean }) => withSupervisor((supervisor) => disk(supervisor, clean)));

  program
    .command('sample [folder]')
    .description('make a small project with a bug to try Countersign on')
    .action(async (folder: string | undefined) => {
      const root = await createSample(ASSETS, folder);
      answer({ root }, `The sample is in ${root}\nThere, with no key needed: countersign run --replay`);
    });
}
