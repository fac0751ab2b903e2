import type { LineSpan } from '../../record/evidence.ts';

/** A test as its runner tells of it. */
export interface ReportedTest {
  /** Absolute, or relative to a folder of the runner's choosing. */
  file?: string;
  /** From the outermost suite inward. Empty when the entry stands for the whole file. */
  titles: string[];
  outcome: 'passed' | 'failed' | 'skipped';
  /** A suite, package or file: it can fail, but it is not counted as a test. */
  group?: boolean;
  /** It failed before any of its code could be judged: an import, a compilation. */
  cannotLoad?: boolean;
  /** What the runner says about the failure. */
  message?: string;
  /** Where the log shows the failure. */
  lines?: LineSpan;
}

/** Is fed a whole log, which may hold any other output, without colours. */
export interface LogReader {
  line(text: string, number: number): void;
  /** Undefined when the runner did not appear in the log. Empty when it did, and ran nothing. */
  end(): ReportedTest[] | undefined;
}

/** How one runner is asked for per-test results, and how they are read. Asking must not change which tests run. */
export interface Format {
  /** Lower-case letters only: it is part of the report's file name. */
  id: string;
  /** Variables that make the runner write `report`, or print each test. */
  env?: (report: string, current: Record<string, string>) => Record<string, string>;
  /**
   * For a runner that is a Node program, however many scripts deep it is started. `code` runs in its process before
   * it does, when the real path of its script matches `entry`. It sees `entry`, `args`, `report`, `fs`, `path`,
   * `addFlags(...flags)`, and `claim()`, which keeps the runner's own children from being asked too.
   */
  inNode?: { entry: RegExp; code: string };
  /** Throws on a damaged report. */
  readReport?: (text: string) => ReportedTest[];
  readLog?: () => LogReader;
}

const MESSAGE_LENGTH = 2000;

/** Adds a line of the log to what is known of a failure. */
export function extendFailure(test: Pick<ReportedTest, 'message' | 'lines'>, text: string, number: number): void {
  const message = test.message ?? '';
  if (message.length >= MESSAGE_LENGTH || !text.trim()) return;
  test.message = `${message}${text.trim()}\n`;
  test.lines = { start: Math.min(test.lines?.start ?? number, number), end: number };
}
