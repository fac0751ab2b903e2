import { extendFailure, type LogReader, type ReportedTest } from '../../reports/format.ts';

const EVENT = /\[ +(RUN|OK|FAILED|SKIPPED) +\] ([\w/]+)\.([\w/]+)/;
const OUTCOMES = { OK: 'passed', FAILED: 'failed', SKIPPED: 'skipped' } as const;

/** The output of one or more GoogleTest programs. A test that begins and never ends has crashed. */
export function readGoogleTest(): Required<LogReader> {
  let all: ReportedTest[] | undefined;
  let running: ReportedTest | undefined;
  let crashed: string | undefined;
  const interrupt = () => (crashed ??= running && `${running.titles.join('.')} crashes or exits before its end.`);
  return {
    line(text, number) {
      const [, event, suite = '', name = ''] = EVENT.exec(text) ?? [];
      if (event === 'RUN') {
        interrupt();
        running = { titles: [suite, name], outcome: 'failed', lines: { start: number, end: number } };
        (all ??= []).push(running);
      } else if (event && running) {
        running.outcome = OUTCOMES[event as keyof typeof OUTCOMES];
        running = undefined;
      } else if (running) extendFailure(running, text, number);
    },
    end: () => all,
    unfinished: interrupt,
  };
}
