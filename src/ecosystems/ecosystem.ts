import type { RepoPath } from '../record/path.ts';
import type { FrozenTree } from '../record/tree.ts';
import type { Detection } from './detection.ts';
import type { Environment } from './environment.ts';
import type { Narrowing, NarrowingRequest } from './narrow.ts';
import type { Format, ReportedTest } from './reports/format.ts';
import type { Hook, HookContext } from './reports/inject-reporters.ts';

/** All that is particular to one language and its tools. */
export interface Ecosystem {
  id: string;
  /** The source files that its runners test together. */
  sources: RegExp;
  environment: Environment;
  detection?: Detection;
  /** Matches a command, seen through its launchers, that runs this ecosystem's tests. */
  runners: RegExp;
  /** How its runners, however deep in scripts they start, are made to report every test and to cache none. */
  hook?: (context: HookContext) => Hook;
  formats: readonly Format[];
  /** Finds the files of tests whose runner names none. */
  locator?: (tree: FrozenTree) => (test: ReportedTest) => Promise<RepoPath | undefined>;
  /** Undefined where only the whole check can run the selected tests. */
  narrow?: (request: NarrowingRequest) => Promise<Narrowing | undefined> | Narrowing | undefined;
}
