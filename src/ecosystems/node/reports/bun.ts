import { extendFailure, type Format, type ReportedTest } from '../../reports/format.ts';

const FILE = /^(?:::group::)?(\S.*\.[cm]?[jt]sx?):$/;
const RESULT = /^(?:\((pass|fail|skip|todo)\)|([✓✗»✎])) (.*?)(?: \[[\d.]+m?s\])?$/;
const OUTCOMES: Record<string, ReportedTest['outcome']> = {
  pass: 'passed',
  '✓': 'passed',
  fail: 'failed',
  '✗': 'failed',
};

/** `bun test` prints a failure's details first, and then the line that names its test. */
export const bun: Format = {
  id: 'bun',
  readLog() {
    let all: ReportedTest[] | undefined;
    let running = false;
    /** Unset in the recap, which repeats the results. */
    let file: string | undefined;
    let details: Pick<ReportedTest, 'message' | 'lines'> = {};
    let unhandled = false;

    function endFile(): void {
      if (unhandled) all?.push({ file, titles: [], group: true, outcome: 'failed', ...details });
      [file, details, unhandled] = [undefined, {}, false];
    }

    return {
      line(text, number) {
        if (/^bun test v\d/.test(text)) [all, running] = [all ?? [], true];
        if (!running) return;
        const [begun, result] = [FILE.exec(text), RESULT.exec(text)];
        if (begun || /^\d+ tests? (failed|skipped|todo):$|^ *\d+ pass$/.test(text)) {
          endFile();
          file = begun?.[1];
        } else if (/^Ran \d+ tests? across |^error: regex .* matched 0 tests|^No tests found/.test(text)) {
          running = false;
        } else if (result && file !== undefined) {
          const outcome = OUTCOMES[(result[1] ?? result[2])!] ?? 'skipped';
          if (outcome === 'failed') extendFailure(details, text, number);
          all!.push({ file, titles: result[3]!.split(' > '), outcome, ...(outcome === 'failed' ? details : {}) });
          details = {};
        } else {
          unhandled ||= text === '# Unhandled error between tests';
          extendFailure(details, text, number);
        }
      },
      end() {
        endFile();
        return all;
      },
      unfinished: () => (running ? 'bun test ends without its summary.' : undefined),
    };
  },
};
