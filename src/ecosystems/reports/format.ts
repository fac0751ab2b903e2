import * as z from 'zod';
import type { LineSpan } from '../../record/evidence.ts';

/** Runners pass on whatever a test gave as its title: a number, a list, nothing. */
export const Title = z
  .unknown()
  .optional()
  .transform((title) => (typeof title === 'string' ? title : JSON.stringify(title ?? null)));

/** A test as its runner tells of it. */
export interface ReportedTest {
  /** Absolute, or relative to a folder of the runner's choosing. */
  file?: string;
  /** Its file, where that is known and is no part of its name. */
  source?: string;
  /** From the outermost suite inward. Empty when the entry stands for the whole file. */
  titles: string[];
  outcome: 'passed' | 'failed' | 'skipped';
  /** A suite, package or file: it can fail, but it is not counted as a test. */
  group?: boolean;
  /** It failed before any of its code could be judged: an import, a compilation. */
  cannotLoad?: boolean;
  /** What the runner says about the failure, or why the test is skipped. */
  message?: string;
  /** Where the log shows the failure. */
  lines?: LineSpan;
  /** It is printed in a way that no runner with a report of its own prints. */
  firstHand?: boolean;
}

/** Is fed a whole log, which may hold any other output, without colours. */
export interface LogReader {
  line(text: string, number: number): void;
  /** Undefined when the runner did not appear in the log. Empty when it did, and ran nothing. */
  end(): ReportedTest[] | undefined;
  /** After `end`: how the log shows that tests are missing from it, as a sentence. */
  unfinished?(): string | undefined;
}

/** How one runner's results are read. */
export interface Format {
  /** Lower-case letters only: it is part of the report's file name. */
  id: string;
  /** Reads the report that a hook asks for. Throws on a damaged one. */
  readReport?: (text: string) => ReportedTest[];
  /** Each run of the runner writes the one report that ends in `-last`. */
  overwrites?: boolean;
  /** Whether the runner got to the end of its report. An empty report is always unfinished. */
  isFinished?: (text: string) => boolean;
  /** Beside a report of the same format, the log only says where each failure is printed. */
  readLog?: () => LogReader;
  /** The paths of JUnit XML files that are this runner's only account of its tests. */
  junitFiles?: RegExp;
}

const MESSAGE_LENGTH = 2000;

/** Adds a line of the log to what is known of a failure. */
export function extendFailure(test: Pick<ReportedTest, 'message' | 'lines'>, text: string, number: number): void {
  const message = test.message ?? '';
  if (message.length >= MESSAGE_LENGTH || !text.trim()) return;
  test.message = `${message}${text.trim()}\n`;
  test.lines = { start: Math.min(test.lines?.start ?? number, number), end: number };
}
