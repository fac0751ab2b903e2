/** Words from a task's box that start a round. */
import * as vscode from 'vscode';
import { displayPath } from '../../record/path.ts';
import { Failure } from '../../record/failure.ts';
import { Brief } from '../../record/brief.ts';
import { sayingOf, type WayToSay } from '../../task/panel/ways-to-say.ts';
import { linesOf } from '../brief/origins.ts';
import { pathIn } from '../checkout-paths.ts';
import { frozenFileAt } from '../diff/frozen-files.ts';
import type { Editor, Subject } from '../editor.ts';
import { agentCommand } from '../models.ts';
import { outboxOf } from '../panel/replies/findings.ts';
import { offerSaveBeforeStart } from '../unsaved.ts';
import { goOn, requireStarted, startRound } from './rounds.ts';
import { sendChosen } from './send-back.ts';
import { withAdditions } from './start.ts';
import { pickTask } from './subject.ts';

export async function say(subject: Subject, way: WayToSay, text: string): Promise<void> {
  const { api, task } = subject;
  if (!sayingOf(task)?.ways.some((one) => one.way === way))
    throw new Failure('refused', 'wrong-state', 'The task has moved on since you began. Look at it, and send again.');
  if (way === 'send-back') return sendChosen(subject, outboxOf(task).suggested, text);
  const resume = () => goOn(subject, (input) => api.resume({ ...input, note: text }));
  requireStarted(await (way === 'resume' ? resume() : followUp(subject, text)));
}

/** A new task on today's files, within the same limits. */
async function followUp({ editor, api, task }: Subject, goal: string) {
  const { scope, protect } = task.brief;
  const brief = Brief.parse({
    goal,
    scope,
    protect,
    agent: agentCommand(),
    noModel: !(await editor.models.canReview()),
  });
  if (!brief.agent && !(await editor.models.ready()))
    throw new Failure('usage', 'no-model', 'A fix needs a model, and none is set up.');
  if (!(await offerSaveBeforeStart(api.root))) return undefined;
  return startRound(editor, api, (more) => api.run({ brief: withAdditions(brief, more) }));
}

/** Names the active editor's file, and its selected lines, in a task's box. */
export async function mention(editor: Editor): Promise<void> {
  const active = vscode.window.activeTextEditor;
  if (!active) throw new Failure('usage', 'no-line', 'Open the file to mention first.');
  const { document, selection } = active;
  const frozen = frozenFileAt(document.uri);
  const holds = ({ root }: { root: string }) => pathIn(root, document.uri) !== undefined;
  const last = editor.position.address;
  const address =
    frozen?.address ??
    (last && holds(last) ? last : await pickTask(editor, (view) => holds(view.address) && !view.task.audit));
  if (!address) return;
  const path = displayPath(frozen?.path ?? pathIn(address.root, document.uri)!);
  editor.panels.open(address, {
    beside: true,
    mention: `@${path}${selection.isEmpty ? '' : `:${linesOf(selection)}`}`,
  });
}
