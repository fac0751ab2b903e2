import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import * as vscode from 'vscode';

export const BUTTON = Symbol('button');

const uriOf = (file) => (file instanceof vscode.Uri ? file : vscode.Uri.file(file));

/**
 * Answers the extension's dialogs and prompts from a script. VS Code refuses modal dialogs in host tests, and a test
 * shares the `vscode` object of the extension that it lies in, so these few functions are replaced there.
 */
export class Person {
  /** The text of every dialog, prompt and notification. */
  seen = [];
  #script = [];
  #faults = [];

  constructor() {
    const { window } = vscode;
    for (const name of ['showInformationMessage', 'showWarningMessage', 'showErrorMessage']) {
      window[name] = async (message, options, ...buttons) => {
        if (!options?.modal) return void this.seen.push(message);
        const button = this.#next(`${message}\n${options.detail}`);
        if (button !== undefined && !buttons.includes(button)) this.#faults.push(`no button "${button}"`);
        return button;
      };
    }
    window.showInputBox = async ({ title, prompt, value }) => {
      const answer = this.#next(`${title}\n${prompt}`);
      return answer === true ? value : answer;
    };
    window.showQuickPick = async (offered, { title, placeHolder, canPickMany }) => {
      const items = await offered;
      const rows = items.map(({ label, description, detail }) => `${label} ${description ?? detail ?? ''}`);
      const answer = this.#next([title, placeHolder, ...rows].join('\n'));
      const find = (text) => items.find(({ label, kind }) => !kind && label.includes(text));
      if (answer === true) return items.filter(({ picked }) => picked);
      return answer && (canPickMany ? answer.map(find) : find(answer));
    };
    window.showSaveDialog = async ({ title }) => uriOf(this.#next(title));
    window.showOpenDialog = async ({ title }) => [uriOf(this.#next(title))];
    window.createInputBox = () => this.#inputBox();
  }

  /** It is answered once it is no longer busy. An answer of `BUTTON` presses its button. */
  #inputBox() {
    const on = {};
    const events = ['Accept', 'Hide', 'TriggerButton', 'ChangeValue'];
    const box = Object.fromEntries(events.map((name) => [`onDid${name}`, (listener) => (on[name] = listener)]));
    let disposed = false;
    const show = async () => {
      while (box.busy && !disposed) await sleep(20);
      if (disposed) return;
      const answer = this.#next(`${box.title}\n${box.value}\n${box.prompt}`);
      if (typeof answer === 'string') box.value = answer;
      on[answer === undefined ? 'Hide' : answer === BUTTON ? 'TriggerButton' : 'Accept']();
    };
    return Object.assign(box, { show, dispose: () => (disposed = true) });
  }

  /** Each step is `[pattern of the question, answer]`. No answer cancels, and `true` takes the text on offer. */
  will(...steps) {
    this.#script.push(...steps);
  }

  #next(question) {
    this.seen.push(question);
    const [pattern, answer] = this.#script.shift() ?? [];
    if (pattern?.test(question)) return answer;
    this.#faults.push(`asked "${question}", expected ${pattern ?? 'no question'}`);
    return undefined;
  }

  assertDone() {
    assert.deepEqual([...this.#faults, ...this.#script.map(([pattern]) => `never asked ${pattern}`)], []);
  }

  forget() {
    [this.seen, this.#script, this.#faults] = [[], [], []];
  }
}
