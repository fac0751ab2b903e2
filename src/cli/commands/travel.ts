import { writeFile } from 'node:fs/promises';
import { resolve } from 'node:path';
import { type Command, Option } from 'commander';
import { inert } from '../../policy/inert.ts';
import { ExportFormat } from '../../record/bundle.ts';
import { Failure, messageOf } from '../../record/failure.ts';
import type { Supervisor } from '../../supervisor/supervisor.ts';
import type { PackOptions } from '../../supervisor/travel/export.ts';
import { paintTask } from '../colour.ts';
import { runRound } from '../follow.ts';
import { withSupervisor } from '../host.ts';
import { repeatable, type RoundOptions, withRoundOptions } from '../options.ts';
import { renderTask } from '../render/task.ts';
import { answer, wantsJson } from '../terminal.ts';

interface ExportOptions extends PackOptions {
  format: ExportFormat;
  output?: string;
}

async function exportTask(supervisor: Supervisor, id: string, { format, output, ...options }: ExportOptions) {
  if (format === 'bundle' && output === undefined && process.stdout.isTTY)
    throw new Failure('usage', 'bad-usage', `A bundle is not for reading here. Add --output ${id}.countersign`);
  const text = await supervisor.export(id, format, options);
  if (output !== undefined) {
    await writeFile(output, text).catch((error: unknown) => {
      throw new Failure('usage', 'bad-file', `${output} cannot be written: ${messageOf(error)}.`);
    });
    return answer({ file: resolve(output), bytes: Buffer.byteLength(text) }, `Wrote ${output}.`);
  }
  if (format === 'markdown') return answer({ markdown: text }, text.trimEnd());
  process.stdout.write(process.stdout.isTTY ? inert(text) : text);
}

export function addTravelCommands(program: Command): void {
  program
    .command('export <id>')
    .description('write SARIF, a summary for a pull request, or a bundle for another machine')
    .addOption(
      new Option('--format <sarif|markdown|bundle>', 'what to write')
        .choices(ExportFormat.options)
        .makeOptionMandatory(),
    )
    .option('-o, --output <file>', 'write to this file rather than to stdout')
    .option('--include-secrets', 'bundle the change although a file of it holds a secret')
    .option('--include-hidden', 'bundle the change although the policy hides a file of it')
    .action((id: string, options: ExportOptions) =>
      withSupervisor((supervisor) => exportTask(supervisor, id, options)),
    );

  program
    .command('open <file>')
    .description('open a bundle as a review; nothing runs')
    .action((file: string) =>
      withSupervisor(async (supervisor) => {
        const task = await supervisor.openBundle(resolve(file));
        answer(task, wantsJson() ? '' : await renderTask(supervisor, task), paintTask);
      }),
    );

  withRoundOptions(program.command('rerun <id>').description("check an opened bundle's change here, as a new review"))
    .addOption(repeatable('--check <command>', 'a check to run in place of the detected ones'))
    .action((id: string, options: RoundOptions & { check?: string[] }) =>
      runRound(options, (supervisor) => supervisor.rerun(id, options.check)),
    );
}
