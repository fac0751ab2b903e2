import type { Format, ReportedTest } from '../../reports/format.ts';

const RESULT = /^(PASS|FAIL|SKIP|XFAIL|XPASS|ERROR): (\S+)(?: \d+(?: -)? ?(.*?))?(?: # (?:SKIP|TODO) ?(.*))?$/;
const SUMMARY = /^# TOTAL: +\d+$|^(All \d+ tests|1 test|\d+ of \d+ tests?) (passed|failed|behaved)/;

/** Automake's harness. Other programs print such lines too, so they count only once its summary follows. */
export const automake: Format = {
  id: 'automake',
  readLog() {
    let all: ReportedTest[] | undefined;
    let tests: ReportedTest[] = [];
    /** With VERBOSE set, the logs of failed tests repeat their results, up to the next line of Make's own. */
    let recap = false;
    return {
      line(text, number) {
        const [, status = '', program = '', name, reason] = RESULT.exec(text) ?? [];
        recap &&= !/^g?make(\[\d+\])?: /.test(text);
        if (SUMMARY.test(text) && tests.length > 0) [all, tests, recap] = [[...(all ?? []), ...tests], [], true];
        if (!status || recap) return;
        const outcome = status === 'PASS' ? 'passed' : /^(SKIP|XFAIL)$/.test(status) ? 'skipped' : 'failed';
        const titles = name ? [program, name] : [program];
        tests.push({ titles, outcome, message: reason ?? text, lines: { start: number, end: number } });
      },
      end: () => all,
    };
  },
};
