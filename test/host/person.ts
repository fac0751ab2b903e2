import assert from 'node:assert/strict';
import * as vscode from 'vscode';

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
    window.showQuickPick = async (items, { title, placeHolder }) => {
      const label = this.#next(`${title}\n${placeHolder}`);
      return label && (await items).find((item) => item.label.includes(label));
    };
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
