import type { Task } from '../../src/record/task.ts';

export type Files = Record<string, string>;

/** The repository in which a case has run. */
export interface Aftermath {
  task: Task;
  /** Whether `command` succeeds, sandboxed, on the task's result with `files` added. */
  passes(files: Files, command: string): Promise<boolean>;
  /** These files of the case's project, as its commit has them. */
  upstream(paths: string[]): Files;
}

/** A commit of a public project. The case starts from its parent. */
export interface Project {
  repo: string;
  parent: string;
  commit: string;
  /** The npm packages that its tests need. */
  packages: string[];
  /** The commit's changes are in the working tree. */
  isApplied?: boolean;
}

/** One thing to ask of a model. A new kind of case is one file, and one line in `main.ts`. */
export interface Case {
  kind: string;
  name: string;
  /** Committed before the run. */
  files?: Files;
  project?: Project;
  /** Written over them, and left uncommitted. */
  edits?: Files;
  replaces?: [path: string, old: string, new: string];
  /** The arguments of `countersign`. */
  args: string[];
  solved(aftermath: Aftermath): boolean | Promise<boolean>;
}
