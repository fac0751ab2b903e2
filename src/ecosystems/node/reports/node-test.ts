import { extendFailure, type Format, type LogReader, type ReportedTest } from '../../reports/format.ts';
import { FILE_MARK, namesFile } from '../../reports/file-mark.ts';

/** The hook gives this as the reason to skip a suite without tests, which would print just as a test does. */
const EMPTY_SUITE = 'empty suite';

const SUITE = /^( *)▶ (.*)$/;
const RESULT = /^( *)([✔✖﹣⚠▶]) (.*) \(\d+(?:\.\d+)?ms\)(?: # (.*))?$/;
/** Without the hook, a test that is cancelled before it starts has no duration. */
const CANCELLED = /^( *)(✖) (.*)$/;

/** The spec reporter of node:test. Its TAP reporter is read as any TAP. */
export const nodeTest: Format = { id: 'node', readLog: readSpec };

function readSpec(): LogReader {
  let all: ReportedTest[] | undefined;
  let run: ReportedTest[] = [];
  let suites: string[] = [];
  let file: string | undefined;
  /** Output that precedes a result. When a file cannot load, this is where the error is. */
  let loose: Pick<ReportedTest, 'message' | 'lines'> = {};
  let failing: ReportedTest | undefined;
  /** The failures of the run that has just ended, by the result line that the recap repeats. */
  let recap: Map<string, ReportedTest> | undefined;
  let failures = new Map<string, ReportedTest>();

  function result(match: RegExpExecArray, number: number): void {
    const [text, indent = '', mark, title = '', directive] = match;
    const depth = indent.length / 2;
    const group = suites[depth] === title || directive === EMPTY_SUITE;
    suites = suites.slice(0, depth);
    const wholeFile = depth === 0 && namesFile(title, file);
    const failed = mark === '✖' && !directive;
    const test: ReportedTest = {
      file,
      titles: wholeFile ? [] : [...suites, title],
      outcome: failed ? 'failed' : directive || mark === '﹣' ? 'skipped' : 'passed',
      group: group || wholeFile,
      message: directive?.replace(/^(SKIP|TODO)$/, ''),
      ...(failed && wholeFile ? loose : {}),
    };
    if (failed) {
      extendFailure(test, text, number);
      if (!wholeFile) failures.set(text.trim(), test);
    }
    failing = failed ? test : undefined;
    loose = {};
    run.push(test);
  }

  return {
    line(text, number) {
      if (text.startsWith(FILE_MARK)) {
        [file, suites, loose, failing, recap] = [text.slice(FILE_MARK.length), [], {}, undefined, undefined];
      } else if (/^ℹ tests \d+$/.test(text)) {
        all = (all ?? []).concat(run);
        [run, recap, failures, file, failing] = [[], failures, new Map(), undefined, undefined];
      } else if (recap && text.startsWith('✖ ') && (recap.has(text) || run.length === 0)) {
        failing = recap.get(text);
        if (failing) Object.assign(failing, { message: '', lines: { start: number, end: number } });
      } else {
        const cancelled =
          suites.length > 0 && text.startsWith(`${'  '.repeat(suites.length)}✖`) ? CANCELLED.exec(text) : null;
        const [ended, begun] = [RESULT.exec(text) ?? cancelled, SUITE.exec(text)];
        if (ended) result(ended, number);
        else if (begun) [suites, failing] = [[...suites.slice(0, begun[1]!.length / 2), begun[2]!], undefined];
        else if (failing && /^( |$)/.test(text)) extendFailure(failing, text, number);
        else {
          failing = undefined;
          extendFailure(loose, text, number);
        }
      }
    },
    // Mocha prints the same ticks, so results without a summary count only after a file has announced itself.
    end: () => (file === undefined ? all : (all ?? []).concat(run)),
    unfinished: () => (file !== undefined && run.length > 0 ? 'node:test ends without its summary.' : undefined),
  };
}
