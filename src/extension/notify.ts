import * as vscode from 'vscode';
import { Failure, messageOf } from '../record/failure.ts';

/** A button on a notification. */
export interface Offer {
  title: string;
  command: string;
  args?: unknown[];
}

const FLASH_MS = 6000;

const SET_KEY: Offer = { title: 'Set API Key', command: 'countersign.setApiKey' };
const SET_UP: Offer = { title: 'Set Up a Model', command: 'countersign.setUpModel' };
const CHOOSE: Offer = { title: 'Choose Model', command: 'countersign.chooseModel' };
const SETTINGS: Offer = { title: 'Open Settings', command: 'workbench.action.openSettings', args: ['countersign'] };
const SAMPLE: Offer = { title: 'Open the Sample', command: 'countersign.openSample' };
const DOCTOR: Offer = { title: 'Run Doctor', command: 'countersign.doctor' };

const NEXT_STEPS: Record<string, Offer[]> = {
  'no-folder': [{ title: 'Open Folder', command: 'vscode.openFolder' }, SAMPLE],
  'no-repository': [{ title: 'Open Source Control', command: 'workbench.view.scm' }, SAMPLE],
  'no-git': [DOCTOR],
  'no-sandbox': [DOCTOR],
  'no-key': [SET_UP, SAMPLE],
  'no-model': [SET_UP],
  'no-agent': [SET_UP],
  'no-login': [SET_UP],
  'key-rejected': [SET_KEY],
  'bad-endpoint': [SET_UP],
  'unknown-model': [CHOOSE],
  'no-tools': [CHOOSE],
  'quota-exceeded': [CHOOSE],
  'consent-refused': [CHOOSE],
  'bad-prices': [{ title: 'Edit Model Prices', command: 'countersign.editPrices' }],
  'bad-setting': [SETTINGS],
  'no-branch': [{ title: 'Fetch', command: 'git.fetch' }],
  restricted: [{ title: 'Manage Workspace Trust', command: 'workbench.trust.manage' }],
};

/**
 * Notifications and prompts turn `[text](command:…)` into a link that runs the command, and labels turn `$(name)` into
 * an icon. A zero-width space keeps both as the text they are.
 */
export function plain(text: string): string {
  return text.replace(/([\]$])\(/g, '$1\u200b(');
}

/** Does not wait, because a notification can stay unanswered for ever. */
export function notify(level: 'info' | 'warning' | 'error', message: string, ...offers: Offer[]): void {
  const { showInformationMessage: info, showWarningMessage: warning, showErrorMessage: error } = vscode.window;
  void { info, warning, error }
    [level]<Offer>(plain(message), ...offers)
    .then((offer) => offer && vscode.commands.executeCommand(offer.command, ...(offer.args ?? [])));
}

/** A word on where a key has led. */
export function flash(text: string): void {
  vscode.window.setStatusBarMessage(plain(text), FLASH_MS);
}

export function offersAfter(code: string): Offer[] {
  return NEXT_STEPS[code] ?? [];
}

/** Every command and panel request ends here, so a failure is one message with its next step. */
export async function reportingFailures(work: () => unknown): Promise<void> {
  try {
    await work();
  } catch (error) {
    if (error instanceof Failure) return notify('error', error.message, ...offersAfter(error.code));
    console.error(error);
    notify('error', `Countersign could not finish: ${messageOf(error)}`, DOCTOR);
  }
}

/** A modal question. Undefined if the person cancels. */
export async function choose<Title extends string>(message: string, detail: string, ...titles: Title[]) {
  return vscode.window.showWarningMessage(message, { modal: true, detail }, ...titles);
}

export interface TextPrompt {
  title: string;
  prompt: string;
  value?: string;
  placeHolder?: string;
  password?: boolean;
  /** What to say while the box is blank. Without it, blank is a valid answer. */
  required?: string;
  validate?: (text: string) => string | undefined;
  onType?: (text: string) => void;
}

/** Trimmed, or undefined if the person cancels. */
export async function askText({ title, prompt, required, validate, onType, ...rest }: TextPrompt) {
  const text = await vscode.window.showInputBox({
    ...rest,
    title: plain(title),
    prompt: plain(prompt),
    ignoreFocusOut: true,
    validateInput(value) {
      onType?.(value);
      return value.trim() ? validate?.(value.trim()) : required;
    },
  });
  return text?.trim();
}

export async function busy<Result>(title: string, work: () => Promise<Result>): Promise<Result> {
  return vscode.window.withProgress({ location: vscode.ProgressLocation.Window, title }, work);
}
