import * as vscode from 'vscode';
import { Failure } from '../../record/failure.ts';
import { entriesOf, type LocalEntry, remediesOf, unmarkedFailures } from '../../record/local-setup.ts';
import type { Remedy } from '../../record/remedy.ts';
import { count } from '../../record/text.ts';
import type { Api } from '../../api/client.ts';
import type { Subject } from '../editor.ts';
import { askText, plain } from '../notify.ts';
import { recheck } from './rounds.ts';

/** The page can ask only for what the task's own checks lack. */
export async function allowAndRecheck(subject: Subject, remedies: Remedy[]): Promise<void> {
  const offered = remediesOf(subject.task).map((remedy) => JSON.stringify(remedy));
  if (!remedies.every((remedy) => offered.includes(JSON.stringify(remedy))))
    throw new Failure(
      'refused',
      'other-tree',
      `Task ${subject.task.id} has newer results than you saw. Look at it again.`,
    );
  await subject.api.allow({ remedies, id: subject.task.id });
  await recheck(subject);
}

export async function markKnown({ api, task }: Subject): Promise<void> {
  const title = 'Mark as Known';
  const items = unmarkedFailures(task).map(({ test, cause }) => ({
    label: plain(test),
    detail: cause && plain(cause),
    test,
    picked: true,
  }));
  const placeHolder = 'Which of these failures do you know of?';
  const chosen =
    items.length > 1
      ? await vscode.window.showQuickPick(items, { title, placeHolder, canPickMany: true, ignoreFocusOut: true })
      : items;
  if (!chosen?.length) return;
  const prompt = `Why ${chosen.length === 1 ? 'does this test' : `do these ${count(chosen.length, 'test')}`} fail? A mark lapses when its test passes or fails in another way.`;
  const reason = await askText({ title, prompt, required: 'Give a reason. It goes in the record.' });
  if (reason !== undefined) await api.markKnown({ id: task.id, tests: chosen.map(({ test }) => test), reason });
}

const KINDS: Record<LocalEntry['kind'], string> = {
  check: 'check',
  setup: 'set-up command',
  variable: 'allowed variable',
  file: 'allowed file',
  host: 'allowed host',
  port: 'allowed port',
  known: 'known failure',
};

const PROMPTS = {
  check: 'A command that runs in place of the detected checks, in this checkout.',
  setup: 'A command that prepares each fresh copy of this checkout, such as code generation.',
};

/** Lists what the person keeps for a checkout, to add to it or take something back. */
export async function editLocalSetup(api: Api): Promise<void> {
  const title = "This Checkout's Set-up";
  const items: (vscode.QuickPickItem & { adds?: keyof typeof PROMPTS; forgets?: string })[] = [
    { label: '$(add) Add a Check…', adds: 'check' },
    { label: '$(tools) Set the Set-up Command…', adds: 'setup' },
    { label: 'Choose one to take it back', kind: vscode.QuickPickItemKind.Separator },
    ...entriesOf(await api.localSetup()).map(({ kind, name, detail }) => ({
      label: `$(trash) ${plain(name)}`,
      description: KINDS[kind],
      detail: detail && plain(detail),
      forgets: name,
    })),
  ];
  const item = await vscode.window.showQuickPick(items, {
    title,
    placeHolder: 'It is kept on this machine, with nothing to commit',
  });
  if (!item) return;
  if (item.forgets !== undefined) await api.forgetLocal({ names: [item.forgets] });
  const command = item.adds && (await askText({ title, prompt: PROMPTS[item.adds], required: 'Give a command.' }));
  if (item.adds && command) await api.keepCommand({ kind: item.adds, command, add: true });
  await editLocalSetup(api);
}
