import * as vscode from 'vscode';
import { createSample, isSample, SAMPLE_BRIEF } from '../../supervisor/sample.ts';
import type { Supervisor } from '../../supervisor/supervisor.ts';
import type { Editor } from '../editor.ts';
import { agentCommand } from '../models.ts';
import { askText, busy } from '../notify.ts';
import { offerSaveBeforeStart } from '../unsaved.ts';
import { confirmDetails } from './brief-prompt.ts';
import { startRound } from './rounds.ts';

/** A goal that was typed for a task that then did not start. It is offered again. */
let unusedGoal: string | undefined;

export async function delegate(editor: Editor, supervisor: Supervisor): Promise<void> {
  const agent = agentCommand();
  const sample = await isSample(supervisor.root);
  if (!agent && !(await editor.models.hasKey()) && !(await offerWaysWithoutKey(editor, supervisor, sample))) return;
  if (!(await offerSaveBeforeStart(supervisor.root))) return;
  // The checks are detected while the person types. A failure is reported where the plan is awaited.
  const planning = supervisor.plan();
  planning.catch(() => undefined);
  const goal = await askText({
    title: 'Delegate a Fix (1/2)',
    prompt: 'What should be fixed? Your files stay as they are until you accept.',
    value: unusedGoal ?? (sample ? SAMPLE_BRIEF.goal : undefined),
    required: 'The goal is empty. Say what should be fixed.',
  });
  if (!goal) return;
  unusedGoal = goal;
  const plan = await busy('Countersign: looking for tests', () => planning);
  const noModel = !(await editor.models.hasKey());
  const implementer = agent?.command ?? (await editor.models.open()).id;
  const who = [implementer, noModel && 'model-free review', plan.sandbox.sandboxed ? 'sandboxed' : 'Not sandboxed'];
  const details = await confirmDetails(goal, plan, who.filter(Boolean).join(' · '));
  if (!details) return;
  if (await startRound(editor, supervisor, () => supervisor.run({ goal, ...details, agent, noModel }))) {
    unusedGoal = undefined;
  }
}

/** True if the person has set a key, so that delegating can go on. */
async function offerWaysWithoutKey(editor: Editor, supervisor: Supervisor, sample: boolean): Promise<boolean> {
  const scripted = "Needs no key. Only the model's turns are scripted; the sandbox, tests and review run live.";
  const setKey = { label: '$(key) Set API Key…', detail: "An Anthropic key, kept in VS Code's secret storage." };
  const watch = { label: '$(play) Replay the Sample Fix', detail: scripted };
  const open = {
    label: '$(beaker) Open the Sample',
    detail: 'A small project with a real bug, and a replay of its fix.',
  };
  const picked = await vscode.window.showQuickPick(sample ? [watch, setKey] : [setKey, open], {
    title: 'Delegate a Fix',
    placeHolder: 'A fix needs a model, and no API key is set.',
  });
  if (picked === watch) await replay(editor, supervisor);
  if (picked === open) await openSample(editor);
  return picked === setKey && editor.models.askForKey();
}

export async function replay(editor: Editor, supervisor: Supervisor): Promise<void> {
  if (!(await offerSaveBeforeStart(supervisor.root))) return;
  await startRound(editor, supervisor, () => supervisor.run(SAMPLE_BRIEF, { replay: true }));
}

export async function reviewChanges(editor: Editor, supervisor: Supervisor): Promise<void> {
  if (!(await offerSaveBeforeStart(supervisor.root))) return;
  const noModel = !(await editor.models.hasKey());
  await startRound(editor, supervisor, () => supervisor.review({ noModel }));
}

export async function openSample({ assets }: Editor): Promise<void> {
  const root = await busy('Countersign: creating the sample', () => createSample(assets));
  const forceNewWindow = Boolean(vscode.workspace.workspaceFolders?.length);
  await vscode.commands.executeCommand('vscode.openFolder', vscode.Uri.file(root), { forceNewWindow });
}
