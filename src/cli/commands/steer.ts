import { setTimeout as sleep } from 'node:timers/promises';
import { Argument, type Command } from 'commander';
import { Failure } from '../../record/failure.ts';
import { Choice } from '../../record/question.ts';
import { isRunning, type Task } from '../../record/task.ts';
import type { Supervisor } from '../../supervisor/supervisor.ts';
import { withSupervisor } from '../host.ts';
import { effectsText } from '../render/task.ts';
import { answer } from '../terminal.ts';

async function whenOver(supervisor: Supervisor, id: string): Promise<Task> {
  for (;;) {
    const task = await supervisor.show(id);
    if (!isRunning(task)) return task;
    await sleep(100);
  }
}

export function addSteerCommands(program: Command): void {
  program
    .command('stop <id>')
    .description('stop a task, wherever it runs, and keep its work')
    .action((id: string) =>
      withSupervisor(async (supervisor) => {
        await supervisor.stop(id);
        const task = await whenOver(supervisor, id);
        answer(task, `Stopped ${task.id}. Its work is kept.\n${effectsText(task)}`.trim());
      }),
    );

  program
    .command('answer <id>')
    .description('answer the question that a task is waiting on')
    .addArgument(new Argument('<choice>').choices(Choice.options))
    .argument('[text]', 'words for the agent')
    .action((id: string, choice: Choice, text: string | undefined) =>
      withSupervisor(async (supervisor) => {
        const [question] = (await supervisor.show(id)).questions;
        if (!question) throw new Failure('refused', 'no-question', `Task ${id} is not waiting for an answer.`);
        await supervisor.answer(id, question.id, { choice, text: text ?? '' });
        answer(await supervisor.show(id), `Answered "${choice}" to: ${question.action}`);
      }),
    );

  program
    .command('incident <id> <reason>')
    .description('keep a task from clean-up, and list what files cannot undo')
    .action((id: string, reason: string) =>
      withSupervisor(async (supervisor) => {
        const task = await supervisor.markIncident(id, reason);
        answer(
          task,
          `Task ${task.id} is marked as an incident.\n${effectsText(task) || 'It had no recorded effect beyond files, and was given no credential.'}`,
        );
      }),
    );
}
