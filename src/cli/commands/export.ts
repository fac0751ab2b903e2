import { writeFile } from 'node:fs/promises';
import { resolve } from 'node:path';
import { type Command, Option } from 'commander';
import { stripControlCharacters } from '../../base/control-characters.ts';
import { ExportFormat } from '../../record/bundle.ts';
import { Failure, messageOf } from '../../record/failure.ts';
import type { Api } from '../../api/client.ts';
import { runRound, show } from '../follow.ts';
import { withApi } from '../host.ts';
import { repeatable, type RoundOptions, withRoundOptions } from '../options.ts';
import { answer } from '../terminal.ts';

interface ExportOptions {
  includeSecrets?: boolean;
  includeHidden?: boolean;
  includeDismissed?: boolean;
  format: ExportFormat;
  output?: string;
}

async function exportTask(api: Api, id: string, { format, output, ...options }: ExportOptions) {
  if (format === 'bundle' && output === undefined && process.stdout.isTTY)
    throw new Failure('usage', 'bad-usage', `A bundle is not for reading here. Add --output ${id}.countersign`);
  const text = await api.export({ id, format, ...options });
  if (output !== undefined) {
    await writeFile(output, text).catch((error: unknown) => {
      throw new Failure('usage', 'bad-file', `${output} cannot be written: ${messageOf(error)}.`);
    });
    return answer({ file: resolve(output), bytes: Buffer.byteLength(text) }, `Wrote ${output}.`);
  }
  if (format === 'markdown') return answer({ markdown: text }, text.trimEnd());
  process.stdout.write(process.stdout.isTTY ? stripControlCharacters(text) : text);
}

export function addExportCommands(program: Command): void {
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
    .option(
      '--include-dismissed',
      "put dismissed findings among SARIF's results, as suppressed; GitHub would reopen them",
    )
    .action((id: string, options: ExportOptions) => withApi((api) => exportTask(api, id, options)));

  program
    .command('open <file>')
    .description('open a bundle as a review; nothing runs')
    .action((file: string) =>
      withApi(async (api) => {
        await show(api, await api.openBundle({ file: resolve(file) }));
      }),
    );

  withRoundOptions(program.command('rerun <id>').description("check an opened bundle's change here, as a new review"))
    .addOption(repeatable('--check <command>', 'a check to run in place of the detected ones'))
    .action((id: string, options: RoundOptions & { check?: string[] }) =>
      runRound(options, (api) => api.rerun({ id, checks: options.check, budget: options.budget })),
    );
}
