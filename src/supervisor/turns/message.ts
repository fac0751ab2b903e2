/** What the person is told in their agent's window when a turn ends. */
import { isStanding, isWorse } from '../../record/finding.ts';
import { unmarkedFailures } from '../../record/local-setup.ts';
import type { Task } from '../../record/task.ts';
import { count, shorten } from '../../record/text.ts';
import { isSameConversation } from '../../record/turn.ts';
import { whyNot } from '../../task/views/answer.ts';
import { placeText } from '../../task/views/text.ts';
import type { RepositoryContext } from '../context.ts';
import { isForPerson } from './send-back.ts';
import { aboutRenames } from './trees.ts';

const MOST_NAMED = 4;

/** What does not block, and still should not pass unseen: a rewritten test, a new dependency, a wider permission. */
function remarksOn({ findings }: Task): string[] {
  return findings
    .filter((one) => isStanding(one) && one.severity !== 'high')
    .filter((one) => isWorse(one.severity, isForPerson(one) ? 'info' : 'low'))
    .map(({ title, path, line }) => `${title}${path === null ? '' : ` (${placeText(path, line)})`}.`);
}

async function adviceOn({ tasks }: RepositoryContext, task: Task): Promise<string | undefined> {
  if (task.problem?.code === 'not-sandboxed')
    return `To allow that for every turn, run countersign recheck ${task.id} in a terminal, or Check Again in the editor, and choose Always.`;
  if (unmarkedFailures(task).length === 0) return undefined;
  const before = (await tasks.list()).tasks.find(
    ({ id, turn }) => id !== task.id && isSameConversation(task.turn!, turn),
  );
  return before?.problem && before.state !== 'rolled-back'
    ? `The turn before was not checked, and may be the cause: countersign recheck ${before.id}.`
    : `If that failure is known: countersign mark-known ${task.id} --reason "REASON".`;
}

export async function messageFor(repo: RepositoryContext, task: Task): Promise<string | undefined> {
  if (task.files.length === 0) return undefined;
  const renames = await aboutRenames(repo.workspace, task.baseTree!, task.resultTree!);
  const said = [...new Set([...whyNot(task), ...remarksOn(task)])];
  if (said.length + renames.length === 0) return undefined;
  const parts = [
    `Countersign: this turn is ${task.verdict}${task.verdict === 'clear' ? ', but read this' : ''}.`,
    ...said.slice(0, MOST_NAMED).map((text) => shorten(text, 250)),
    said.length > MOST_NAMED && `And ${count(said.length - MOST_NAMED, 'more point')}.`,
    ...renames.slice(0, MOST_NAMED),
    await adviceOn(repo, task),
    `See task ${task.id} in the editor, or run countersign show ${task.id}.`,
  ];
  return parts.filter(Boolean).join(' ');
}
