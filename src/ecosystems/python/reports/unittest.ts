import { extendFailure, type Format, type ReportedTest } from '../../reports/format.ts';
import { hookReport } from '../../reports/hook-report.ts';

const BEGUN = /^(\w+) \(([\w.]+)\)(?: \.\.\. |$)/;
const ENDED = /(?:^| \.\.\. )(ok|FAIL|ERROR|skipped .*|expected failure|unexpected success)$/;
const DETAIL = /^(?:FAIL|ERROR): (\w+) \(([\w.]+)\)/;

/** The hook reports every test. Where it could not be injected, the log of `-v` names them too. */
export const unittest: Format = {
  ...hookReport('unittest'),
  readLog() {
    const tests = new Map<string, ReportedTest>();
    let total: number | undefined;
    let verbose = false;
    let running: ReportedTest | undefined;
    let failing: ReportedTest | undefined;

    function testOf([, name = '', place = '']: RegExpExecArray): ReportedTest {
      const owner = place.endsWith(`.${name}`) ? place.slice(0, -name.length - 1) : place;
      const cannotLoad = owner.startsWith('unittest.loader._FailedTest');
      const titles = cannotLoad ? [name] : [...owner.split('.'), name];
      const key = titles.join('.');
      if (!tests.has(key)) tests.set(key, { titles, outcome: 'failed', cannotLoad, group: cannotLoad });
      return tests.get(key)!;
    }

    return {
      line(text, number) {
        const [begun, ended, detail] = [BEGUN.exec(text), ENDED.exec(text)?.[1], DETAIL.exec(text)];
        const ran = /^Ran (\d+) tests? in /.exec(text);
        if (begun) [running, verbose] = [testOf(begun), true];
        if (running && ended) {
          running.outcome = ended === 'ok' ? 'passed' : /^(skipped|expected)/.test(ended) ? 'skipped' : 'failed';
          if (ended.startsWith('skipped ')) running.message = ended.slice('skipped '.length + 1, -1);
          running = undefined;
        }
        if (detail) failing = Object.assign(testOf(detail), { outcome: 'failed' });
        if (ran) [total, failing] = [(total ?? 0) + Number(ran[1]), undefined];
        if (failing && !/^[=-]{70}$/.test(text)) extendFailure(failing, text, number);
      },
      end: () => (total === 0 || (total !== undefined && verbose) ? [...tests.values()] : undefined),
    };
  },
};
