import { stateHome } from '../base/state-home.ts';
import type { Model } from '../models/model.ts';
import type { ModelChoice, ModelChoices } from '../record/model-choice.ts';
import type { Task } from '../record/task.ts';
import { openWorkspace, type Workspace } from '../workspace/workspace.ts';
import { Tasks } from './tasks/tasks.ts';

/** What a front end gives the core: all that only it has. */
export interface FrontEnd {
  /** The folder of the built product. */
  assets: string;
  /** The state folder, if not the user's usual one. */
  home?: string;
  /** A person can answer questions. Otherwise "ask" means "deny". */
  attended: boolean;
  /** Actions that the person approved beforehand, spelled as a question spells them. */
  approved?: string[];
  /** With nobody to ask: wait for a task whose scope overlaps, rather than go on beside it. */
  waitOnOverlap?: boolean;
  /** Rejects with the code `no-key` when there is none. */
  model(choice: ModelChoice): Promise<Model>;
  /** The user's own choices, for whatever a brief leaves open. */
  modelChoices?(): ModelChoices | Promise<ModelChoices>;
  /** Absolute paths of the files with unsaved edits. */
  unsavedFiles?(): string[] | Promise<string[]>;
  /** Hears what became of an accept or a rollback that a crash cut short. */
  onRecovery?(message: string): void;
  /** An agent calls, and no person does. */
  isAgent?: boolean;
  /** Restricted Mode: nothing runs or is written, and old tasks can be read. */
  readOnly?: boolean;
}

/** One checkout, as one process sees it. */
export interface RepositoryContext {
  frontEnd: FrontEnd;
  workspace: Workspace;
  tasks: Tasks;
  /** Fires when the front end closes. */
  closing: AbortSignal;
  /** The end of the latest round of each task that this process has started, until somebody has waited for it. */
  rounds: Map<string, Promise<Task>>;
}

export async function openRepository(
  cwd: string,
  frontEnd: FrontEnd,
  closing: AbortSignal,
): Promise<RepositoryContext> {
  const workspace = await openWorkspace(cwd, frontEnd.home ?? stateHome());
  return { frontEnd, workspace, tasks: new Tasks(workspace, frontEnd), closing, rounds: new Map() };
}
