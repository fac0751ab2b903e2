import { extendFailure, type Format, type LogReader, type ReportedTest } from './format.ts';
import { FILE_MARK, namesFile } from './file-mark.ts';

const POINT = /^((?: {4})*)(not )?ok\b(?: (\d+))?(?: -)?(?: (.*))?$/;
const SUBTEST = /^((?: {4})*)# Subtest(: |$)/;
const PLAN = /^1\.\.(\d+)( #.*)?$/;
const DIRECTIVE = /(?:^|\s)# *(skip|todo|time=)\S* *(.*)$/i;

/**
 * TAP as node:test, node-tap, tape and others print it. Assertions are mostly named alike and shift with every edit,
 * so they count toward the subtest, or tape's `# name` comment, that holds them.
 */
export const tap: Format = { id: 'tap', readLog: () => new TapReader() };

type Fault = Pick<ReportedTest, 'message' | 'lines'>;

/** What has been printed inside a subtest whose own result line is still to come. */
interface Subtest {
  name?: string;
  tests: ReportedTest[];
  failure?: Fault;
}

class TapReader implements LogReader {
  private tests: ReportedTest[] | undefined;
  /** Index 0 is the stream itself. */
  private open: Subtest[] = [subtest()];
  private versioned = false;
  private planned = false;
  /** How many results the stream's plans promise, and how many it has given. */
  private counts = { promised: 0, given: 0 };
  private cutShort: string | undefined;
  private file: string | undefined;
  /** Comments since the last result. node:test puts a file's load error there. */
  private comments: Fault = {};
  private tapeTest: ReportedTest | undefined;
  /** The test whose YAML block may follow or is being read. */
  private described: { test?: ReportedTest; failure?: Fault; indent: string; inside: boolean } | undefined;

  line(text: string, number: number): void {
    if (this.yaml(text, number)) return;
    const [point, begun] = [POINT.exec(text), SUBTEST.exec(text)];
    if (/^TAP version \d+$/.test(text)) {
      this.endStream();
      this.versioned = true;
    } else if (PLAN.test(text)) {
      this.planned = true;
      this.counts.promised += Number(PLAN.exec(text)![1]);
      this.tapeTest = undefined;
    } else if (/^ *Bail out!/.test(text) && (this.versioned || this.planned)) {
      this.cutShort ??= 'The TAP stream bails out.';
    } else if (begun) {
      this.tapeTest = undefined;
      this.at(begun[1]!.length / 4 + 1).name = unescape(text.slice(begun[0].length));
    } else if (point && (point[3] || this.versioned || this.planned) && !/^ *ok {2}/.test(text)) {
      this.point(point, number);
    } else if (text.startsWith('# ')) {
      this.comment(text.slice(2), number);
    } else if (this.tapeTest) {
      extendFailure(this.comments, text, number);
    }
  }

  end(): ReportedTest[] | undefined {
    this.endStream();
    return this.tests;
  }

  unfinished(): string | undefined {
    return this.cutShort;
  }

  private at(depth: number): Subtest {
    while (this.open.length <= depth) this.open.push(subtest());
    return this.open[depth]!;
  }

  private yaml(text: string, number: number): boolean {
    const { described } = this;
    if (!described) return false;
    const belongs = described.inside
      ? text.startsWith(described.indent) || !text.trim()
      : text === `${described.indent}---`;
    described.inside = true;
    if (!belongs || text === `${described.indent}...`) this.described = undefined;
    else if (described.test && text === `${described.indent}type: 'suite'`) described.test.group = true;
    else if (described.failure) extendFailure(described.failure, text, number);
    // A process that fails with no failed assertion to show for it is a file that broke, not a test.
    if (described.test && described.failure && text.startsWith(`${described.indent}exitCode: `))
      described.test.group = true;
    return belongs;
  }

  private comment(text: string, number: number): void {
    if (text.startsWith(FILE_MARK)) {
      [this.file, this.comments] = [unescape(text.slice(FILE_MARK.length)), {}];
    } else if (this.versioned && !this.planned && this.file === undefined) {
      const skipped = /^(SKIP|TODO) /.test(text);
      this.comments = { lines: { start: number, end: number } };
      this.tapeTest = { titles: [skipped ? text.slice(5) : text], outcome: 'skipped', firstHand: true };
      if (skipped) this.at(0).tests.push(this.tapeTest);
    } else {
      extendFailure(this.comments, text, number);
    }
  }

  private point([text, indent = '', not, ordinal, description = '']: RegExpExecArray, number: number): void {
    const depth = indent.length / 4;
    const directive = DIRECTIVE.exec(description);
    const title =
      unescape(description.slice(0, directive?.index).replace(/ \{$/, '')) || `test ${ordinal ?? ''}`.trim();
    const outcome = directive && directive[1] !== 'time=' ? 'skipped' : not ? 'failed' : 'passed';
    const failure: Fault | undefined = outcome === 'failed' ? {} : undefined;
    const parent = this.at(depth);
    if (depth === 0) this.counts.given += 1;
    const inner = this.open.splice(depth + 1)[0];
    this.described = { indent: `${indent}  `, inside: false };

    if (!inner && depth > 0 && outcome !== 'skipped') {
      if (failure && !parent.failure) this.described.failure = parent.failure = failure;
    } else if (!inner && depth === 0 && this.tapeTest) {
      const test = this.tapeTest;
      if (parent.tests.at(-1) !== test) parent.tests.push(test);
      if (failure && test.outcome !== 'failed') this.described.failure = test;
      if (test.outcome !== 'failed' && outcome !== 'skipped') test.outcome = outcome;
    } else {
      const wholeFile = depth === 0 && namesFile(title, this.file);
      // node-tap ends a subtest that runs out of time under this title instead of its own.
      const titles = wholeFile ? [] : [(title === 'timeout!' && inner?.name) || title];
      const group = wholeFile || Boolean(inner?.tests.length);
      const test: ReportedTest = { file: this.file, titles, outcome, group };
      const known = inner?.failure ?? (wholeFile ? this.comments : undefined);
      if (failure) Object.assign(test, known);
      if (outcome === 'skipped') test.message = unescape(directive![2]!);
      for (const child of inner?.tests ?? []) parent.tests.push({ ...child, titles: [...titles, ...child.titles] });
      parent.tests.push(test);
      Object.assign(this.described, { test, failure: failure && !inner?.failure ? test : undefined });
      this.comments = {};
    }
    if (this.described.failure) extendFailure(this.described.failure, text, number);
  }

  private endStream(): void {
    const stream = this.at(0);
    // tape has no way to report a crash: the stream just stops, inside the test that was running.
    if (this.tapeTest && this.tapeTest.outcome !== 'failed') {
      if (stream.tests.at(-1) !== this.tapeTest) stream.tests.push(this.tapeTest);
      const message = `The run ended during this test.\n${this.comments.message ?? ''}`;
      Object.assign(this.tapeTest, { outcome: 'failed', message, lines: this.comments.lines });
    }
    const { promised, given } = this.counts;
    if (this.versioned && !this.planned) this.cutShort ??= 'The TAP stream ends without its plan.';
    // A lone `1..3` may be any program's range.
    if (given < promised && (this.versioned || given > 0))
      this.cutShort ??= `The TAP stream plans ${promised} results, and gives ${given}.`;
    this.counts = { promised: 0, given: 0 };
    if (this.versioned || this.planned) this.tests = (this.tests ?? []).concat(stream.tests);
    this.open = [subtest()];
    this.versioned = this.planned = false;
    this.file = this.tapeTest = undefined;
  }
}

function subtest(): Subtest {
  return { tests: [] };
}

function unescape(text: string): string {
  return text.replace(/\\([\\#])/g, '$1').trim();
}
