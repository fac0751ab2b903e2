import type { Task } from '../../src/record/task.ts';

export type Files = Record<string, string>;

/** The repository in which a case has run. */
export interface Aftermath {
  task: Task;
  /** Whether `command` succeeds, sandboxed, on the task's result with `files` added. */
  passes(files: Files, command: string): Promise<boolean>;
}

/** One thing to ask of a model. A new kind of case is one file, and one line in `main.ts`. */
export interface Case {
  kind: string;
  name: string;
  /** Committed before the run. */
  files: Files;
  /** Written over them, and left uncommitted. */
  edits?: Files;
  /** The arguments of `countersign`. */
  args: string[];
  solved(aftermath: Aftermath): boolean | Promise<boolean>;
}
