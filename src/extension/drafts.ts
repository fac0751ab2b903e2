import type * as vscode from 'vscode';
import { Failure } from '../record/failure.ts';
import { askText, type TextPrompt } from './notify.ts';

/** What a person has typed and nothing has taken yet. It outlasts Escape, a failure and a reload. */
export class Drafts {
  private readonly store: vscode.Memento;

  constructor(store: vscode.Memento) {
    this.store = store;
  }

  get(name: string): unknown {
    return this.store.get(`draft ${name}`);
  }

  /** Nothing, or an empty text, drops it. */
  keep(name: string, value: unknown): void {
    void this.store.update(`draft ${name}`, value || undefined);
  }

  /** Asks for words, unless they were `typed` already, and gives them to `take`. They are a draft until it has them. */
  async ask(name: string, prompt: TextPrompt, take: (text: string) => Promise<unknown>, typed = ''): Promise<void> {
    const onType = (text: string) => this.keep(name, text);
    const text =
      typed || (await askText({ ...prompt, value: (this.get(name) as string | undefined) ?? prompt.value, onType }));
    if (text === undefined) return;
    onType(text);
    try {
      await take(text);
    } catch (error) {
      if (!(error instanceof Failure) || !text) throw error;
      throw new Failure(error.kind, error.code, `${error.message} What you typed is kept for the next try.`);
    }
    onType('');
  }
}
