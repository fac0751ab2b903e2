import { setTimeout as sleep } from 'node:timers/promises';
import * as vscode from 'vscode';
import { SCHEME } from './frozen-files.ts';

const ANSWER_GAP_MS = 5;

interface Source {
  threads(): vscode.CommentThread[];
  takesComments(uri: vscode.Uri): boolean;
}

/** Tells VS Code where comments may go, and works around what it does to threads when the answer arrives. */
export class CommentingRanges {
  private readonly controller: vscode.CommentController;
  private readonly source: Source;
  private offered = '';
  private lastAnswer = Promise.resolve();

  constructor(controller: vscode.CommentController, source: Source) {
    this.controller = controller;
    this.source = source;
  }

  /**
   * VS Code asks again only when it is given a new provider, which it gets when `state` changes. With the answer it draws
   * the threads that there were when it asked, and can lose those made since, so this must come after the threads.
   */
  offer(state: string): void {
    if (state === this.offered) return;
    this.offered = state;
    this.controller.commentingRangeProvider = {
      provideCommentingRanges: async ({ uri, lineCount }) => {
        if (uri.scheme !== SCHEME) return [];
        // Two answers that reach a remote window in one message make it draw every thread twice.
        await (this.lastAnswer = this.lastAnswer.then(() => sleep(ANSWER_GAP_MS)));
        this.restoreLines(uri);
        return this.source.takesComments(uri) ? [new vscode.Range(0, 0, lineCount - 1, 0)] : [];
      },
    };
  }

  /**
   * The multi-file diff uses one editor for several files. If it has gone on to a shorter file when an answer arrives,
   * VS Code moves the threads to that file's last line for good, and does not tell us.
   */
  private restoreLines(uri: vscode.Uri): void {
    for (const thread of this.source.threads()) {
      const { range } = thread;
      if (!range || thread.uri.toString() !== uri.toString()) continue;
      // Only a range that has been set to another is sent again.
      thread.range = range.with({ end: range.end.translate(0, 1) });
      thread.range = range;
    }
  }
}
