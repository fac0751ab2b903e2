import * as vscode from 'vscode';
import * as z from 'zod';
import { Failure } from '../../record/failure.ts';
import { type FindingDecision, isStanding } from '../../record/finding.ts';
import { placeText } from '../../task/views/text.ts';
import { TaskAddress } from '../../task/panel/actions.ts';
import { frozenFileAt } from '../diff/frozen-files.ts';
import type { Editor, Subject } from '../editor.ts';
import { busy } from '../notify.ts';
import { goOn } from './rounds.ts';
import { sendBack } from './send-back.ts';
import { addressIn, addressOf, onTask, onTaskAt, shownOf } from './subject.ts';
import { nameSome } from '../../record/text.ts';

/** `text` is what the person had typed in the thread's reply box. */
type OnFinding = (subject: Subject, finding: string, text: string) => unknown;

const Named = z.object({ finding: z.string() });
const Written = z.object({ address: TaskAddress, comment: z.string() });
const isReply = (target: unknown): target is vscode.CommentReply => target instanceof Object && 'thread' in target;
const isThread = (target: unknown): target is vscode.CommentThread => target instanceof Object && 'comments' in target;
const titleOf = ({ task }: Subject, id: string) => task.findings.find((finding) => finding.id === id)?.title ?? '';

/** One reason serves all the findings. Without `typed` words, it asks for them. */
export function decideFindings(
  subject: Subject,
  findings: string[],
  decision: FindingDecision['decision'],
  typed = '',
) {
  const { editor, api, task } = subject;
  const dismissing = decision === 'dismissed';
  const prompt = {
    title: `${dismissing ? 'Dismiss' : 'Confirm'} ${findings.length > 1 ? `${findings.length} Findings` : 'Finding'}`,
    prompt: nameSome(
      findings.map((id) => titleOf(subject, id)),
      3,
    ),
    placeHolder: dismissing ? 'Why it is not a problem' : 'A note, if you have one',
    required: dismissing ? 'Give a reason. It goes in the record.' : undefined,
  };
  const decide = (reason: string) => api[dismissing ? 'dismiss' : 'confirm']({ id: task.id, findings, reason });
  return editor.drafts.ask(`${task.id} ${decision} ${findings.join()}`, prompt, decide, typed);
}

const askLens: OnFinding = (subject, finding, typed) => {
  const { editor, api, task } = subject;
  const prompt = { title: 'Ask the Lens', prompt: titleOf(subject, finding), required: 'Write a question.' };
  const ask = (question: string) =>
    busy('Countersign: asking the lens', () => api.askLens({ id: task.id, finding, question }));
  return editor.drafts.ask(`${task.id} ask ${finding}`, prompt, ask, typed);
};

const ON_FINDING: Record<string, OnFinding> = {
  markFinding: ({ api, task }, id) => api.queueFinding({ id: task.id, finding: id, queued: true }),
  unmarkFinding: ({ api, task }, id) => api.queueFinding({ id: task.id, finding: id, queued: false }),
  async sendFindingBack(subject, finding, text) {
    const task = text ? await subject.api.comment({ id: subject.task.id, text, finding }) : subject.task;
    await sendBack({ ...subject, task }, finding);
  },
  askLens,
  addReproduction: (subject, finding) => goOn(subject, (input) => subject.api.addTest({ ...input, finding })),
  showEvidence: (subject, finding) => subject.editor.panels.open(addressOf(subject), { finding, beside: true }),
};

/** The finding of a thread or a quick fix. From the palette it is the one that the reviewer is on. */
function findingIn({ threads, navigator }: Editor, target: unknown): { address: TaskAddress; finding: string } {
  const thread = isReply(target) ? target.thread : isThread(target) ? target : undefined;
  const given = thread ? threads.topicOf(thread) : target;
  const address = addressIn(given) ?? navigator.activeTask();
  const finding = Named.safeParse(given).data?.finding ?? (address && navigator.findingIn(address));
  if (address && finding) return { address, finding };
  throw new Failure('usage', 'no-finding', 'No finding is selected. Run Go to Next Finding first.');
}

async function addComment(editor: Editor, target: unknown): Promise<void> {
  const topic = isReply(target) ? editor.threads.topicOf(target.thread) : undefined;
  if (!isReply(target) || !topic) return;
  const { address, ...place } = topic;
  await onTaskAt(editor, address, (subject) => {
    if (place.finding) editor.navigator.select(shownOf(subject), place.finding);
    return subject.api.comment({ id: address.id, text: target.text, ...place });
  });
  if (target.thread.comments.length) return;
  // The ledger's copy is drawn in place of a thread that the person began, which takes the focus with it.
  target.thread.dispose();
  await vscode.commands.executeCommand('workbench.action.focusActiveEditorGroup');
}

/** VS Code's own command for this is not offered in the multi-file diff. */
async function commentOnLine(editor: Editor): Promise<void> {
  const active = vscode.window.activeTextEditor;
  const file = active && frozenFileAt(active.document.uri);
  if (!file) throw new Failure('usage', 'no-line', "Put the cursor on a line of a task's diff first.");
  const at = { path: file.path, side: file.side, line: active.selection.active.line + 1 };
  await onTaskAt(editor, file.address, async ({ api, task }) => {
    if (file.round !== task.round)
      throw new Failure('refused', 'other-tree', 'This diff is of an earlier round. Open the changes again.');
    const place = placeText(at.path, at.line);
    const prompt = {
      title: `Comment on ${place}`,
      prompt: 'It goes in the record, and with the next send-back.',
      required: 'Write a comment.',
    };
    await editor.drafts.ask(`${task.id} comment ${place}`, prompt, (text) => api.comment({ id: task.id, text, at }));
  });
}

/** The commands of the diff's threads, and of stepping from one to the next. */
export function findingCommands(editor: Editor): Record<string, (target?: unknown) => unknown> {
  const step = (direction: 1 | -1) => (target: unknown) =>
    onTask(
      editor,
      addressIn(target) ??
        editor.navigator.activeTask() ??
        (target === 'selected' ? editor.position.address : undefined),
      ({ task }) => task.findings.some(isStanding) && !task.cleanedUp,
      (subject) => editor.navigator.step(shownOf(subject), direction, editor.files.filterOf(addressOf(subject))),
    );
  const onFinding = (act: OnFinding) => (target: unknown) => {
    const { address, finding } = findingIn(editor, target);
    return onTaskAt(editor, address, (subject) => {
      editor.navigator.select(shownOf(subject), finding);
      return act(subject, finding, isReply(target) ? target.text.trim() : '');
    });
  };
  const deciding = (decision: FindingDecision['decision']) => async (target: unknown) => {
    if (target === 'selected') await editor.files.selectFocused();
    const several = editor.files.selectedWith(target);
    return several
      ? onTaskAt(editor, several.address, (subject) => decideFindings(subject, several.findings, decision))
      : onFinding((subject, id, text) => decideFindings(subject, [id], decision, text))(target);
  };
  return {
    confirmFinding: deciding('confirmed'),
    dismissFinding: deciding('dismissed'),
    ...Object.fromEntries(Object.entries(ON_FINDING).map(([name, act]) => [name, onFinding(act)])),
    nextFinding: step(1),
    previousFinding: step(-1),
    addComment: (target) => addComment(editor, target),
    commentOnLine: () => commentOnLine(editor),
    withdrawComment(target) {
      const { address, comment } = Written.parse(target);
      return onTaskAt(editor, address, ({ api }) => api.withdrawComment({ id: address.id, comment }));
    },
  };
}
