import type { Model } from '../models/model.ts';
import { Failure } from '../record/failure.ts';
import type { ModelChoice, ModelChoices } from '../record/model-choice.ts';
import type { Workspace } from '../workspace/workspace.ts';
import type { Tasks } from './tasks.ts';

/** What a face gives the core: all that only it has. */
export interface Host {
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
  /** Restricted Mode: nothing runs or is written, and old tasks can be read. */
  readOnly?: boolean;
}

/** One checkout, as one process sees it. */
export interface Desk {
  host: Host;
  workspace: Workspace;
  tasks: Tasks;
  /** Fires when the face closes. */
  closing: AbortSignal;
}

export function requireTrust({ host }: Desk): void {
  if (host.readOnly) {
    throw new Failure(
      'refused',
      'restricted',
      'Nothing runs in Restricted Mode. Trust this workspace to use Countersign here.',
    );
  }
}
