import { resolve } from 'node:path';
import { type Command, InvalidArgumentError, Option } from 'commander';
import type { CommentPlace } from '../../record/follow-up.ts';
import { findingOf } from '../../task/finding-actions.ts';
import { withApi } from '../host.ts';
import { renderExchange } from '../render/finding.ts';
import { answer } from '../terminal.ts';

function parsePlace(text: string): { path: string; line: number } {
  const [, path, line] = /^(?:\.\/)?(.+):([1-9]\d{0,8})$/s.exec(text) ?? [];
  if (path) return { path, line: Number(line) };
  throw new InvalidArgumentError('Write PATH:LINE, with the path from the repository root.');
}

export function addRemarkCommands(program: Command): void {
  program
    .command('ask <id> <finding> <question>')
    .description('put a question to the model lens that raised a finding')
    .action((id: string, findingId: string, question: string) =>
      withApi(async (api) => {
        const task = await api.askLens({ id, finding: findingId, question });
        const finding = findingOf(task, findingId);
        answer(task, await renderExchange(api, task, finding.exchanges.at(-1)!));
      }),
    );

  program
    .command('comment <id> <text>')
    .description('write a comment, which goes to the implementer with the next send-back')
    .addOption(new Option('--finding <id>', 'on this finding').conflicts('at'))
    .option('--at <path:line>', 'on this line of the result', parsePlace)
    .action((id: string, text: string, { finding, at }: { finding?: string; at?: ReturnType<typeof parsePlace> }) =>
      withApi(async (api) => {
        const place: CommentPlace = { finding, at: at && { ...at, side: 'result' } };
        const task = await api.comment({ id, text, ...place });
        answer(
          task,
          `Added ${task.comments.at(-1)!.id}. To send it: countersign send-back ${task.id} ${finding ?? ''}`.trim(),
        );
      }),
    );

  program
    .command('withdraw <id> <comment>')
    .description('take back a comment that was not sent yet')
    .action((id: string, comment: string) =>
      withApi(async (api) => answer(await api.withdrawComment({ id, comment }), `Withdrew ${comment}.`)),
    );

  program
    .command('attest <id> [text]')
    .description('attach a note or a log on your own word')
    .option('--file <path>', 'the log to attach; the text is then its title')
    .option('--request <id>', "the lens's request that it answers")
    .action((id: string, text: string | undefined, { file, request }: { file?: string; request?: string }) =>
      withApi(async (api) => {
        const task = await api.attest({ id, text, file: file && resolve(file), request });
        const lens = task.requests.find((one) => one.id === request)?.lens;
        const next = lens ? ` To have the lens read it: countersign retry ${task.id} ${lens}` : '';
        answer(task, `Attached as ${task.evidence.at(-1)!.id}.${next}`);
      }),
    );

  program
    .command('note <id> <text>')
    .description('tell the implementer something while it works')
    .action((id: string, text: string) =>
      withApi(async (api) => answer(await api.note({ id, text }), 'It reads this before its next step.')),
    );
}
