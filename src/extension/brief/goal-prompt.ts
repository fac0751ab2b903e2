import * as vscode from 'vscode';
import { Brief } from '../../record/brief.ts';
import { plain } from '../notify.ts';
import { type Draft, summaryOf } from './draft.ts';
import { editBrief } from './whole-brief.ts';

const WHOLE_BRIEF = { iconPath: new vscode.ThemeIcon('settings-gear'), tooltip: 'Edit the Whole Brief' };
const PLACEHOLDERS = {
  fix: 'What should be fixed? Your files stay as they are until you accept.',
  audit: 'What should the audit look for?',
  review: 'What is the change meant to do? This is optional.',
};

/**
 * Has the person complete the draft, and starts it. Until it has started, a goal that they typed is offered again with
 * its brief. `opening` is a start of the goal that says nothing by itself.
 */
export async function startFromPrompt(draft: Draft, start: () => Promise<unknown>, opening = ''): Promise<void> {
  const { brief, drafts, api, title } = draft;
  const { goal: offered, agent, noModel } = brief;
  const name = `${api.root} ${title} ${offered}`;
  const kept = Brief.safeParse(drafts.get(name)).data;
  if (kept) Object.assign(brief, kept, { agent }, noModel && { noModel });
  const keep = () =>
    drafts.keep(name, !['', offered.trim()].includes(brief.goal.trim()) && { ...brief, agent: undefined });
  const isComplete = await completeBrief(draft, opening, keep).finally(keep);
  if (isComplete && (await start())) drafts.keep(name, undefined);
}

/** A goal and Enter is enough, and the gear leads to the whole brief. False if the person cancels. */
async function completeBrief(draft: Draft, opening: string, onType: () => void): Promise<boolean> {
  const isBlank = (goal: string) => draft.kind === 'fix' && ['', opening.trim()].includes(goal.trim());
  for (;;) {
    const choice = await askGoal(draft, isBlank, onType);
    const next = choice === 'more' ? await editBrief(draft) : choice;
    if (next === undefined) return false;
    if (next === 'start' && !isBlank(draft.brief.goal)) return true;
  }
}

function askGoal(draft: Draft, isBlank: (goal: string) => boolean, onType: () => void) {
  const { goal } = draft.brief;
  const box = Object.assign(vscode.window.createInputBox(), {
    title: plain(draft.title),
    placeholder: PLACEHOLDERS[draft.kind],
    value: goal,
    valueSelection: [goal.length, goal.length] as const,
    prompt: 'Looking for tests…',
    buttons: [WHOLE_BRIEF],
    ignoreFocusOut: true,
    busy: true,
  });
  return new Promise<'start' | 'more' | undefined>((resolve, reject) => {
    summaryOf(draft).then((summary) => Object.assign(box, { prompt: plain(summary), busy: false }), reject);
    box.onDidChangeValue((value) => {
      box.validationMessage = undefined;
      draft.brief.goal = value;
      onType();
    });
    box.onDidAccept(() => {
      if (isBlank(box.value)) box.validationMessage = 'The goal is empty. Say what should be fixed.';
      else resolve('start');
    });
    box.onDidTriggerButton(() => resolve('more'));
    box.onDidHide(() => resolve(undefined));
    box.show();
  }).finally(() => {
    draft.brief.goal = box.value;
    box.dispose();
  });
}
