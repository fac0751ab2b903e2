import type { RepoPath } from '../record/path.ts';
import type { FrozenTree } from '../record/tree.ts';
import type { Detection } from './detection.ts';
import type { Environment } from './environment.ts';
import type { Registry } from './packages/registry.ts';
import type { Format, ReportedTest } from './reports/format.ts';
import type { Hook, HookContext } from './reports/hook.ts';
import type { Narrowing, NarrowingRequest } from './selection.ts';
import type { Grammar } from './syntax/grammar.ts';
import type { TestConventions } from './test-conventions.ts';

/** Lines of a log that tell why tests could not run. */
export interface Failures {
  /** An import or a compilation fails. */
  loadError?: RegExp;
  /** Its first group that matches names a package that is not installed. */
  missingPackage?: RegExp;
  needsDownload?: RegExp;
  /** A command that downloads without the sandbox's proxy seeing it, and the host that it usually calls. */
  unseenDownload?: [command: RegExp, host: string];
}

/** The files through which its tools run code on people's machines. Each pattern matches the end of a path. */
export interface Tooling {
  /** Run by themselves on install or build. */
  hooks?: RegExp;
  /** Say where packages come from, and what an installer may run. */
  settings?: RegExp;
  /** A line of those settings that names a program for the tools to run. */
  programSetting?: RegExp;
}

/** All that is particular to one language and its tools. */
export interface Ecosystem {
  id: string;
  /** The source files that its runners test together. */
  sources: RegExp;
  tests: TestConventions;
  grammars?: Grammar[];
  registry?: Registry;
  /** The names of files that declare its packages in a format that has no reader. */
  unreadManifests?: RegExp;
  tooling?: Tooling;
  environment: Environment;
  detection?: Detection;
  /** Matches a command, seen through its launchers, that runs this ecosystem's tests. */
  runners: RegExp;
  /** Matches a command, by the name of its program and its operands, that only analyzes or builds. */
  analyzers?: RegExp;
  failures?: Failures;
  /** How its runners, however deep in scripts they start, are made to report every test and to cache none. */
  hook?: (context: HookContext) => Hook;
  formats: readonly Format[];
  /** Finds the files of tests whose runner names none. */
  locator?: (tree: FrozenTree) => (test: ReportedTest) => Promise<RepoPath | undefined>;
  /** How a reviewer's short program is run, from the root. */
  snippet?: {
    /** Examples of a file's name. */
    names: string[];
    /** Undefined for a file that it cannot run. */
    command(path: RepoPath, tree: FrozenTree): Promise<string | undefined> | string | undefined;
  };
  /** Undefined where only the whole check can run the selected tests. */
  narrow?: (request: NarrowingRequest) => Promise<Narrowing | undefined> | Narrowing | undefined;
}
