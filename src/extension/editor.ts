import type * as vscode from 'vscode';
import type { TreeId } from '../record/change.ts';
import type { Task } from '../record/task.ts';
import type { Api } from '../api/client.ts';
import type { Threads } from './diff/threads.ts';
import type { FindingNavigator } from './diff/finding-navigator.ts';
import type { Models } from './models.ts';
import type { ReviewPanels } from './panel/review-panels.ts';
import type { Repositories } from './repositories.ts';
import type { TaskList } from './tasks/task-list.ts';
import type { Drafts } from './drafts.ts';
import type { FileTree } from './review/file-tree.ts';
import type { Position } from './review/position.ts';

/** What this window has for commands to work with. */
export interface Editor {
  context: vscode.ExtensionContext;
  models: Models;
  repositories: Repositories;
  tasks: TaskList;
  panels: ReviewPanels;
  threads: Threads;
  navigator: FindingNavigator;
  position: Position;
  files: FileTree;
  drafts: Drafts;
}

/** A task that the person is acting on. */
export interface Subject {
  editor: Editor;
  api: Api;
  task: Task;
  /** The result that the person was looking at. An accept of any other is refused. */
  tree: TreeId | undefined;
  /** The person has just finished a merge for this very write, and is not asked again. */
  hasMerged?: boolean;
}
