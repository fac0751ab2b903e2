import * as z from 'zod';
import { extendFailure, type Format, type LogReader, type ReportedTest } from '../reports/format.ts';

const SPEAKER = /^=== (?:RUN|CONT|NAME) +(\S+)$/;
const RESULT = /--- (PASS|FAIL|SKIP): (\S+) \([\d.]+s\)$/;
const PACKAGE = /^(ok {2}|FAIL|\? {3})\t(\S+)(.*)$/;
const OUTCOMES = { PASS: 'passed', FAIL: 'failed', SKIP: 'skipped' } as const;

const JsonEvent = z.object({ Package: z.string().default(''), Output: z.string() });

export const go: Format = {
  id: 'go',
  readLog() {
    // With -json the same text comes wrapped in events, and packages interleave.
    const readers = new Map<string, LogReader>();
    return {
      line(text, number) {
        const { Package, Output } = unwrap(text);
        if (!readers.has(Package)) readers.set(Package, readVerbose());
        readers.get(Package)!.line(Output.replace(/\n$/, ''), number);
      },
      end() {
        const read = [...readers.values()].map((reader) => reader.end()).filter((tests) => tests !== undefined);
        return read.length > 0 ? read.flat() : undefined;
      },
      unfinished: () => [...readers.values()].map((reader) => reader.unfinished?.()).find(Boolean),
    };
  },
};

function unwrap(text: string): z.infer<typeof JsonEvent> {
  if (!/^\{"(Time|ImportPath|Action)":/.test(text)) return { Package: '', Output: text };
  try {
    return JsonEvent.parse(JSON.parse(text));
  } catch {
    return { Package: '', Output: '' };
  }
}

function readVerbose(): LogReader {
  let all: ReportedTest[] | undefined;
  let silent = false;
  /** The test binary prints PASS or FAIL when it has run every test. */
  let summarized = false;
  let crashed: string | undefined;
  /** The tests of the package that is printing. One that never gets a result was cut short, and has failed. */
  let tests = new Map<string, ReportedTest>();
  let speaker: ReportedTest | undefined;

  function testNamed(name: string): ReportedTest {
    if (!tests.has(name)) tests.set(name, { titles: name.split('/'), outcome: 'failed' });
    const parent = tests.get(name.split('/')[0]!);
    if (parent && name.includes('/')) parent.group = true;
    return tests.get(name)!;
  }

  function endPackage([text, verdict, name = '', rest = '']: RegExpExecArray, number: number): void {
    const failed = verdict === 'FAIL';
    const cannotLoad = /\[(build|setup) failed\]/.test(rest);
    // A package that passes without naming a test was not run verbosely, unless it says that it has none.
    silent ||= verdict!.startsWith('ok') && tests.size === 0 && !rest.includes('[no tests to run]');
    const whole: ReportedTest = { titles: [], group: true, outcome: failed ? 'failed' : 'passed', cannotLoad };
    if (failed) extendFailure(whole, text, number);
    if (tests.size > 0 && !summarized) crashed ??= `The tests of ${name} crash or exit before their end.`;
    all ??= [];
    for (const test of [...tests.values(), whole]) all.push({ ...test, titles: [name, ...test.titles] });
    [tests, speaker, summarized] = [new Map(), undefined, false];
  }

  return {
    line(text, number) {
      const [spoken, result, ended] = [SPEAKER.exec(text), RESULT.exec(text), PACKAGE.exec(text)];
      if (ended) return endPackage(ended, number);
      summarized ||= /(PASS|FAIL)$/.test(text);
      if (spoken) speaker = testNamed(spoken[1]!);
      else if (result) {
        speaker = testNamed(result[2]!);
        speaker.outcome = OUTCOMES[result[1] as keyof typeof OUTCOMES];
        speaker.lines ??= { start: number, end: number };
      } else if (speaker && !/^(PASS$|FAIL$|=== )/.test(text)) extendFailure(speaker, text, number);
    },
    end: () => (silent && all?.every((test) => test.group) ? undefined : all),
    unfinished: () => crashed,
  };
}
