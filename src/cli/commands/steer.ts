import { setTimeout as sleep } from 'node:timers/promises';
import { Argument, type Command } from 'commander';
import { Choice } from '../../record/question.ts';
import { isRunning, type Task } from '../../record/task.ts';
import type { Api } from '../../api/client.ts';
import { withApi } from '../host.ts';
import { effectsText } from '../render/task.ts';
import { answer } from '../terminal.ts';

async function whenOver(api: Api, id: string): Promise<Task> {
  for (;;) {
    const task = await api.show({ id });
    if (!isRunning(task)) return task;
    await sleep(100);
  }
}

export function addSteerCommands(program: Command): void {
  program
    .command('stop <id>')
    .description('stop a task, wherever it runs, and keep its work')
    .action((id: string) =>
      withApi(async (api) => {
        await api.stop({ id });
        const task = await whenOver(api, id);
        answer(task, `Stopped ${task.id}. Its work is kept.\n${effectsText(task)}`.trim());
      }),
    );

  program
    .command('answer <id>')
    .description('answer the question that a task is waiting on')
    .addArgument(new Argument('<choice>').choices(Choice.options))
    .argument('[text]', 'words for the agent')
    .action((id: string, choice: Choice, text: string | undefined) =>
      withApi(async (api) => {
        const [question] = (await api.show({ id })).questions;
        const task = await api.answer({ id, question: question?.id, choice, text });
        answer(task, `Answered "${choice}" to: ${question?.action}`);
      }),
    );

  program
    .command('incident <id> <reason>')
    .description('keep a task from clean-up, and list what files cannot undo')
    .action((id: string, reason: string) =>
      withApi(async (api) => {
        const task = await api.markIncident({ id, reason });
        answer(
          task,
          `Task ${task.id} is marked as an incident.\n${effectsText(task) || 'It had no recorded effect beyond files, and was given no credential.'}`,
        );
      }),
    );
}
