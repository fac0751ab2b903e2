import * as vscode from 'vscode';
import { plain } from '../notify.ts';
import { type Draft, summaryOf } from './draft.ts';
import { editBrief } from './whole-brief.ts';

const WHOLE_BRIEF = { iconPath: new vscode.ThemeIcon('settings-gear'), tooltip: 'Edit the Whole Brief' };
const PLACEHOLDERS = {
  fix: 'What should be fixed? Your files stay as they are until you accept.',
  review: 'What is the change meant to do? This is optional.',
};

/**
 * Completes the draft. A goal and Enter is enough, and the gear leads to the whole brief. False if the person cancels.
 * `opening` is a start of the goal that says nothing by itself.
 */
export async function completeBrief(draft: Draft, opening = ''): Promise<boolean> {
  const isBlank = (goal: string) => draft.kind === 'fix' && ['', opening.trim()].includes(goal.trim());
  for (;;) {
    const choice = await askGoal(draft, isBlank);
    const next = choice === 'more' ? await editBrief(draft) : choice;
    if (next === undefined) return false;
    if (next === 'start' && !isBlank(draft.brief.goal)) return true;
  }
}

function askGoal(draft: Draft, isBlank: (goal: string) => boolean): Promise<'start' | 'more' | undefined> {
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
    box.onDidChangeValue(() => (box.validationMessage = undefined));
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
