import { extendFailure, type Format, type ReportedTest } from '../../reports/format.ts';
import { readGoogleTest } from './googletest.ts';

const RESULT = /^ *\d+\/(\d+) +Test +#(\d+): (.+?) \.*(?:\*\*\*| {3})(\S.*?) +[\d.]+ sec$/;
const OUTPUT = /^(\d+): ?(.*)$/;
const PREAMBLE = /^(Test command|Working Directory|Environment variables|Test timeout computed to be):/;

/**
 * CTest's tests and, where `--verbose` shows them, the GoogleTest cases inside each. GoogleTest programs that run
 * without CTest are read here too, so that no case is counted twice.
 */
export const ctest: Format = {
  id: 'ctest',
  readLog() {
    const bare = readGoogleTest();
    const outputs = new Map<string, { cases: ReturnType<typeof readGoogleTest>; told: Partial<ReportedTest> }>();
    let all: ReportedTest[] | undefined;
    let running = false;
    let gap: string | undefined;
    /** `--output-on-failure` prints a test's output after its result. */
    let failing: ReportedTest | undefined;

    function result([text, , index = '', name = '', status = '']: RegExpExecArray, number: number): void {
      const output = outputs.get(index);
      outputs.delete(index);
      const outcome = status === 'Passed' ? 'passed' : /^Skipped|Disabled/.test(status) ? 'skipped' : 'failed';
      const found = output?.cases.end() ?? [];
      // `gtest_discover_tests` makes a test of each case already.
      const cases =
        found.length === 1 && name.includes(found[0]!.titles[0]!.replace(/\/.*/, '')) && name.includes('.')
          ? []
          : found;
      if (cases.length > 0) gap ??= output?.cases.unfinished();
      const test: ReportedTest = { ...output?.told, titles: [name], outcome, group: cases.length > 0 };
      test.cannotLoad = status === 'Not Run';
      extendFailure(test, text.replace(/ +[\d.]+ sec$/, '').replace(/^.*?#\d+: /, ''), number);
      all!.push(...cases.map((one) => ({ ...one, titles: [name, ...one.titles] })), test);
      failing = outcome === 'failed' && !output ? test : undefined;
    }

    return {
      line(text, number) {
        if (/^Test project \S/.test(text)) [all, running] = [all ?? [], true];
        if (!running) return bare.line(text, number);
        const [ended, printed] = [RESULT.exec(text), OUTPUT.exec(text)];
        if (/^\d+% tests passed|^No tests were found/.test(text)) [running, failing] = [false, undefined];
        else if (ended) result(ended, number);
        else if (/^ +Start +\d+: |^test \d+$/.test(text)) failing = undefined;
        else if (failing) extendFailure(failing, text, number);
        else if (printed) {
          const [, index = '', own = ''] = printed;
          if (!outputs.has(index)) outputs.set(index, { cases: readGoogleTest(), told: {} });
          outputs.get(index)!.cases.line(own, number);
          if (!PREAMBLE.test(own)) extendFailure(outputs.get(index)!.told, own, number);
        }
      },
      end: () => (all || bare.end() ? [...(all ?? []), ...(bare.end() ?? [])] : undefined),
      unfinished: () => (running ? 'CTest ends without its summary.' : (gap ?? bare.unfinished())),
    };
  },
};
