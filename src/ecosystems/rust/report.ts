import { extendFailure, type Format, type ReportedTest } from '../reports/format.ts';

const BINARY = /^ +Running (?:unittests )?(\S+\.rs) \(.*?([\w-]+)-[0-9a-f]{16}(?:\.exe)?\)$/;
const DOCS = /^ +Doc-tests (\S+)$/;
const BEGUN = /^test (.+?)(?: - should panic)? \.\.\. (.*)$/;
const OUTCOME = /^(?:(ok)|(FAILED)|ignored(?:, *(.*))?)$/;
const DOC_TEST = /^(\S+) - (.*?) ?\(line (\d+)\)/;

/** libtest's default output. The hash in a binary's name and the line in a doc test's name change, and are left out. */
export const cargo: Format = {
  id: 'cargo',
  readLog() {
    let all: ReportedTest[] | undefined;
    let target: string[] = [];
    let tests = new Map<string, ReportedTest>();
    let running: ReportedTest | undefined;
    let failing: ReportedTest | undefined;
    let quiet = false;
    let announced = 0;
    /** The test binary that has announced its tests and not yet summed them up. */
    let open: string | undefined;
    let crashed: string | undefined;

    function endBinary(): void {
      if (open !== undefined) crashed ??= `The tests of ${open || 'a target'} crash or exit before their end.`;
      // Tests end in any order. Doc tests of one item are told apart by theirs, so it has to be the file's.
      const lineOf = (name: string) => Number(DOC_TEST.exec(name)?.[3] ?? 0);
      for (const [, test] of [...tests].toSorted(([a], [b]) => lineOf(a) - lineOf(b))) all?.push(test);
      [tests, running, failing] = [new Map(), undefined, undefined];
    }

    function begin(name: string): ReportedTest {
      const doc = DOC_TEST.exec(name);
      const titles = [...target, ...(doc ? [`example of ${doc[2] || 'the module'}`] : name.split('::'))];
      const test: ReportedTest = { file: doc?.[1], titles, outcome: 'failed' };
      tests.set(name, test);
      return test;
    }

    return {
      line(text, number) {
        const [binary, docs, size] = [BINARY.exec(text), DOCS.exec(text), /^running (\d+) tests?$/.exec(text)];
        const begun = all && BEGUN.exec(text);
        if (binary ?? docs) target = binary ? [`${binary[2]} (${binary[1]})`] : [`${docs![1]} (docs)`];
        if (size) {
          endBinary();
          all ??= [];
          [announced, open] = [Number(size[1]), target.join('')];
        }
        if (begun) running = begin(begun[1]!);
        // With --nocapture, a test's own output comes between its name and its outcome.
        const outcome = running && OUTCOME.exec(begun ? begun[2]! : text);
        if (running && outcome) {
          running.outcome = outcome[1] ? 'passed' : outcome[2] ? 'failed' : 'skipped';
          running.message = outcome[3];
          running.lines = { start: number, end: number };
          running = undefined;
        }
        const detail = /^---- (.+) stdout ----$/.exec(text);
        if (detail ?? text === 'failures:') failing = detail ? tests.get(detail[1]!) : undefined;
        if (failing && detail) failing.lines = undefined;
        if (failing) extendFailure(failing, text, number);
        if (text.startsWith('test result: ')) [quiet, open] = [quiet || tests.size < announced, undefined];
      },
      end() {
        endBinary();
        return quiet ? undefined : all;
      },
      unfinished: () => crashed,
    };
  },
};
