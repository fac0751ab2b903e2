/** The context keys by which the palette, the keys and the walkthrough know what can be done now. */
import { setTimeout as sleep } from 'node:timers/promises';
import * as vscode from 'vscode';
import { isStanding } from '../../record/finding.ts';
import type { TaskView } from '../../task/panel/actions.ts';
import { coalesce } from '../coalesce.ts';
import { frozenFileAt } from '../diff/frozen-files.ts';
import type { Editor } from '../editor.ts';
import { waitingAmong } from '../task-view.ts';

/** A preview tab closes before the next one opens. */
const NEXT_TAB_MS = 300;

/** All that the task in view offers, and the usual steps of the others. */
function offered(views: TaskView[], current: TaskView | undefined): string {
  const waiting = waitingAmong(views);
  const names = views.flatMap((view) => {
    const { task, actions } = view;
    const isLive = view === current || waiting.has(view);
    return [
      ...actions.filter(({ seldom }) => view === current || !seldom).map(({ action }) => action),
      task.questions.length > 0 && 'answer',
      task.source !== null && task.state === 'awaiting-decision' && !view.readOnly && 'updateReview',
      isLive && !task.cleanedUp && task.findings.some(isStanding) && 'findings',
      view === current && !task.cleanedUp && task.files.length > 0 && 'files',
    ];
  });
  return [...new Set(names)].flatMap((name) => (name ? `<${name}>` : [])).join('');
}

function isInDiff(): boolean {
  const input = vscode.window.tabGroups.activeTabGroup.activeTab?.input;
  return input instanceof vscode.TabInputTextDiff && frozenFileAt(input.modified) !== undefined;
}

const known = new Map<string, unknown>();

export const isContextSet = (key: string) => Boolean(known.get(key.replace('countersign.', '')));

export function setContexts({ context, tasks, position, models }: Editor): vscode.Disposable {
  async function set(values: Record<string, unknown>): Promise<void> {
    for (const [name, value] of Object.entries(values)) {
      if (known.get(name) === value) continue;
      known.set(name, value);
      await vscode.commands.executeCommand('setContext', `countersign.${name}`, value);
    }
  }
  const fromTasks = coalesce(() => {
    const { views } = tasks;
    const some = (holds: (task: TaskView['task']) => unknown) => views.some(({ task }) => holds(task));
    return set({
      offers: offered(views, position.address && tasks.at(position.address)),
      hasTasks: views.length > 0,
      hasOpenTurn: tasks.unfinished.length > 0,
      hasTurn: some(({ turn }) => turn),
      hasFix: some(({ kind, replay }) => kind === 'fix' && !replay),
      hasReview: some(({ kind }) => kind === 'review'),
      hasDecided: some(({ decisions }) => decisions.length),
    });
  });
  const fromModels = coalesce(async () => set({ hasModel: await models.canReview() }));
  // While one file gives way to the next, no editor has the focus, and `resourceScheme` would let a key be lost.
  const fromTabs = coalesce(async () => {
    if (!isInDiff()) await sleep(NEXT_TAB_MS);
    await set({ isInDiff: isInDiff() });
  });
  void tasks.ready.then(fromModels);
  return vscode.Disposable.from(
    tasks.onDidChange(fromTasks),
    position.onDidChange(fromTasks),
    vscode.window.tabGroups.onDidChangeTabs(fromTabs),
    vscode.window.tabGroups.onDidChangeTabGroups(fromTabs),
    context.secrets.onDidChange(fromModels),
    vscode.lm.onDidChangeChatModels(fromModels),
    vscode.workspace.onDidChangeConfiguration((change) => change.affectsConfiguration('countersign') && fromModels()),
  );
}
