import { stripVTControlCharacters } from 'node:util';
import { shorten } from '../../record/text.ts';
import type { FrozenTree } from '../../record/tree.ts';
import type { ReportedTest } from '../../ecosystems/reports/format.ts';
import { LOAD_ERROR } from '../../ecosystems/failures.ts';
import { locateTests } from '../../ecosystems/locate.ts';
import { groupBy } from '../../base/group-by.ts';
import type { Test } from '../observation.ts';
import type { ScratchPaths } from './scratch-paths.ts';
import { placeOfFailure } from './stack.ts';

/** A line of a stack that is inside a package or Node itself. The log keeps them. */
const RUNNER_FRAME =
  /\n {0,20}(?:(?:at |[\w.<> ]{1,100} \()[^\n]*(?:node_modules[/\\]|node:[\w/]+:\d)|node:internal\/)[^\n]*/g;

const LONGEST_STACK = 20_000;

/** Gives each reported test a name that is unique in its run and the same in every run. */
export async function nameTests(reported: ReportedTest[], paths: ScratchPaths, tree: FrozenTree): Promise<Test[]> {
  const tests = reported.map((test) => located(test, paths));
  for (const [file, inFile] of groupBy(tests, (test) => test.file)) {
    const [only] = inFile;
    if (file === null || inFile.length > 1 || !only?.group || only.titles.length > 0) continue;
    // A file without tests is a script of bare assertions, which is a test, or else it is empty or could not load.
    if (only.outcome === 'passed') only.group = !isScript((await tree.readText(file)) ?? '');
    else if (only.outcome === 'failed' && /AssertionError/.test(only.message)) only.group = false;
    else only.cannotLoad = only.outcome === 'failed';
  }

  const holdsFailure = new Set<string>();
  for (const { file, titles, outcome } of tests) {
    if (outcome === 'failed') titles.forEach((_, depth) => holdsFailure.add(nameOf(file, titles.slice(0, depth))));
  }
  const seen = new Map<string, number>();
  for (const test of tests) {
    const name = nameOf(test.file, test.titles);
    if (test.group && holdsFailure.has(name))
      Object.assign(test, { outcome: 'skipped', message: '', cannotLoad: false });
    const ordinal = (seen.get(name) ?? 0) + 1;
    seen.set(name, ordinal);
    test.name = ordinal === 1 ? name : `${name} ‹${ordinal}›`;
  }

  const locate = locateTests(tree);
  for (const [at, test] of tests.entries()) {
    const { source } = reported[at]!;
    test.file ??= (source === undefined ? await locate(reported[at]!) : paths.resolve(source)) ?? null;
  }
  return tests;
}

function nameOf(file: string | null, titles: string[]): string {
  return (file === null ? titles : [file, ...titles]).join(' › ');
}

function isScript(text: string): boolean {
  return /\b(assert|expect|throw)\b/.test(text) && !text.includes('node:test');
}

function located(test: ReportedTest, paths: ScratchPaths): Test {
  const tidy = (title: string) => paths.strip(title).replace(/\s+/g, ' ').trim();
  // node-tap names its outermost subtests by their files.
  const titled = test.file === undefined && test.titles[0] ? paths.resolve(test.titles[0]) : undefined;
  const file = test.file === undefined ? titled : (paths.resolve(test.file) ?? tidy(test.file));
  const failed = test.outcome === 'failed';
  const message =
    test.outcome !== 'passed'
      ? paths
          .strip(stripVTControlCharacters(test.message ?? ''))
          .replace(RUNNER_FRAME, '')
          .trim()
      : '';
  return {
    name: '',
    file: file ?? null,
    titles: test.titles.slice(titled ? 1 : 0).map((title) => shorten(tidy(title), 1000)),
    outcome: test.outcome,
    group: test.group ?? false,
    cannotLoad:
      failed &&
      (test.cannotLoad === true || (LOAD_ERROR.test(message) && !/AssertionError|ERR_ASSERTION/.test(message))),
    message: shorten(message, 2000),
    ...(failed && { failedIn: placeOfFailure(message.slice(0, LONGEST_STACK), paths) }),
    lines: (failed && test.lines) || null,
  };
}
