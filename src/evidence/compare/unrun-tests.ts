import { isInFolderOf } from '../../ecosystems/command.ts';
import { declaredTests, isRunnableTest, isTypeTest } from '../../ecosystems/declarations.ts';
import { testPartOf } from '../../ecosystems/test-parts.ts';
import { editTree } from '../../git/tree-objects.ts';
import type { FileDiff, Side } from '../../record/change.ts';
import { displayPath, type RepoPath } from '../../record/path.ts';
import { count, nameSome, shorten, splitLines } from '../../record/text.ts';
import type { FrozenTree } from '../../record/tree.ts';
import { without } from '../changed-lines.ts';
import { blockAt, indentOf } from '../cite/test-source.ts';
import { hasPassed, isJudged, type Test } from '../observation.ts';
import type { CheckRunner } from '../run/check-runner.ts';
import { runOn } from '../run/run.ts';
import { familyOf } from '../run/targets.ts';
import type { Judgement } from './judge.ts';
import { TestResultIndex } from './test-result-index.ts';

/** Each costs a run of a check that names no tests. */
const MOST_PROBED = 5;
const ANNOTATED = /(?:#\[(?:\w+::)?test\b.*|@Test\b.*?)\s+(?:[@#].*\s+)*(?:\w+ )*(?:fn|void|fun) (\w+)/g;
/** No language accepts it. */
const SYNTAX_ERROR = Buffer.from(')]} (countersign: this file must not load\n');

interface AddedTests {
  path: RepoPath;
  /** Empty for a script of bare assertions. */
  titles: string[];
  /** Those that hold other tests. tape reports only what is inside them. */
  groups: string[];
}
type Checked = Judgement & { runner: CheckRunner };

/** The sentence that names the tests which the change adds and no check ran, if there are any. */
export async function unrunTests(checks: Checked[]): Promise<string[]> {
  const [first] = checks;
  // Tests that a broken run never got to are explained already.
  if (!first || checks.some(({ result }) => result.regressed || result.unusable)) return [];
  const reported = checks.flatMap(({ runs }) => {
    const base = new TestResultIndex(...runs.base);
    return (runs.result.tests ?? []).map((test) => ({ test, isNew: !base.all.has(test.name) }));
  });
  const added = await addedTests(first.runs.diffs, first.runs.trees);
  const declared = added.flatMap(({ titles }) => titles);
  // A runner may show a test under a title that its source does not spell.
  const strangers = reported.filter(
    ({ test, isNew }) => isNew && isJudged(test) && !declared.some((title) => isTitled(test, title)),
  );

  const addedPaths = new Set<RepoPath | null>(added.map(({ path }) => path));
  const unrun: string[] = [];
  let probes = 0;
  for (const { path, titles, groups } of added) {
    const own = reported.filter(({ test }) => test.file === path).map(({ test }) => test);
    if (own.some(({ cannotLoad }) => cannotLoad)) continue;
    const isFrom = ({ file }: Test) => file === path || file === null || nameOf(file) === nameOf(path);
    // A test may be reported under the file that compiles, imports or inherits it.
    const elsewhere = reported.filter(({ test, isNew }) => isNew && !addedPaths.has(test.file));
    const tests = [...own, ...elsewhere.map(({ test }) => test)];
    const matchesOf = (title: string) => tests.filter((test) => isTitled(test, title));
    const hasStranger = strangers.some(({ test }) => isFrom(test));
    const missing = titles.filter((title) => {
      const matches = matchesOf(title);
      return matches.length > 0 ? !matches.some(hasRun) : !hasStranger && !groups.includes(title);
    });
    const isScriptUnrun = titles.length === 0 && !tests.some((test) => isFrom(test) && hasRun(test));
    if (missing.length === 0 && !isScriptUnrun) continue;

    const isUnseen = own.length === 0 && titles.every((title) => matchesOf(title).length === 0);
    if (isUnseen && (await isLoadedUnnamed(path, checks, () => ++probes <= MOST_PROBED))) continue;
    const file = displayPath(path);
    unrun.push(...(isScriptUnrun ? [file] : missing.map((title) => `${file} › ${shorten(title, 100)}`)));
  }
  if (unrun.length === 0) return [];
  return [`The change adds ${count(unrun.length, 'test')} that no check ran: ${nameSome(unrun, 3)}.`];
}

const hasRun = (test: Test) => test.outcome !== 'skipped';

/** The same for a test file and what a compiler makes of it. */
const nameOf = (path: RepoPath) => path.replace(/^.*\/|\.\w+$/g, '');

/** By the part of the title that stands before any placeholder. */
function isTitled({ titles }: Test, declared: string): boolean {
  const title = declared.replace(/\s+/g, ' ').trim();
  const fixed = title.replace(/(\$[{\w]|%\w|#\{).*/, '');
  const isComputed = fixed !== title || declared.endsWith(' ');
  return titles.some(
    (one) => one.startsWith(fixed) && (isComputed || /^($|[[(]| [[(‹#])/.test(one.slice(fixed.length))),
  );
}

async function addedTests(diffs: FileDiff[], trees: Record<Side, FrozenTree>): Promise<AddedTests[]> {
  const holders = diffs.filter(
    ({ path }) => (isRunnableTest(path) || testPartOf(path)?.holds === 'tests') && !isTypeTest(path),
  );
  const read = async ({ path, oldPath = path }: FileDiff) => {
    const [before, text = ''] = [await trees.base.readText(oldPath), await trees.result.readText(path)];
    return { path, text, isNew: before === undefined, old: titlesIn(before ?? ''), now: titlesIn(text) };
  };
  const files = await Promise.all(holders.map(read));
  // A test that moves from one file to another is not new.
  const moved = new Set(files.flatMap(({ old, now }) => without(old, now, String)));
  return files.flatMap(({ path, text, isNew, old, now }) => {
    const titles = without(now, old, String).filter((title) => !moved.has(title));
    return titles.length > 0 || (isNew && now.length === 0 && isTestScript(path, text))
      ? [{ path, titles, groups: groupsIn(text) }]
      : [];
  });
}

function groupsIn(text: string): string[] {
  const [lines, tests] = [splitLines(text), declaredTests(text)];
  const holdsNext = (line: number, next = Infinity) => next > line && next <= blockAt(lines, line).end;
  return tests.filter(({ line }, index) => holdsNext(line, tests[index + 1]?.line)).map(({ title }) => title);
}

/** A file that is a test as a whole, or whose tests are declared in a way that is not read here. */
function isTestScript(path: RepoPath, text: string): boolean {
  // Go gives its helpers the name of a test file, and runs nothing but test functions.
  if (path.endsWith('.go') || !/test|spec/.test(nameOf(path))) return false;
  const isProgram = /[._-](test|spec)\.\w+$|\.(sh|bats)$/.test(path) || /^int main\(/m.test(text);
  return isProgram && /\b(assert\w*|expect|exit 1|return 1)\b|^@test/im.test(text);
}

/** Without what only looks like a test: a comment, code in a string, a fixture, a function inside a test. */
function titlesIn(text: string): string[] {
  const code = text.replace(
    /\/\*[^]*?\*\/|"""[^]*?"""|'''[^]*?'''|`(?:\\.|[^`\\])*`|'(?:\\.|[^'\\\n])*'|"(?:\\.|[^"\\\n])*"|(?:\/\/|# ).*/g,
    (part) =>
      part.includes('\n') || /^[/#]/.test(part) || /\b(test|it)\(/.test(part) ? part.replace(/[^\n]/g, ' ') : part,
  );
  const lines = splitLines(code);
  const isTest = ({ title, line }: { title: string; line: number }) => {
    const own = lines[line - 1] ?? '';
    if (title === 'TestMain' || /\.todo\b/.test(own)) return false;
    if (!/^\s*(async )?def /.test(own)) return true;
    const parent = lines.slice(0, line - 1).findLast((one) => one.trim() && indentOf(one) < indentOf(own)) ?? '';
    const decorators = lines.slice(blockAt(lines, line).start - 1, line - 1).join('\n');
    return !/^\s*(async )?def |^\s*\)/.test(parent) && !/fixture|property/.test(decorators);
  };
  const declared = declaredTests(code)
    .filter(isTest)
    .map(({ title }) => title);
  const annotated = [...code.matchAll(ANNOTATED)].map((match) => match[1]!);
  return [...declared, ...without(annotated, declared, String)];
}

/** A runner that names no tests has loaded a file if the check fails once that file is broken. */
async function isLoadedUnnamed(path: RepoPath, checks: Checked[], mayProbe: () => boolean): Promise<boolean> {
  for (const { runs, runner, result, command } of checks) {
    const namesItsKind = runs.result.tests?.some(({ file }) =>
      file === null ? !/\.(sh|bats)$/.test(path) : familyOf(file) === familyOf(path),
    );
    const mayRunIt = runs.kind === 'test' && (isInFolderOf(runs.check, path) || runs.check.run.includes('..'));
    if (!mayRunIt || (result.counts && namesItsKind) || !hasPassed(runs.result)) continue;
    const isOnlyDifference = runs.grafts.tests.length + runs.grafts.config.length === 1;
    if (isOnlyDifference && (command.fixed || command.cannotLoadOnBase) && !runs.base.some((run) => !hasPassed(run)))
      return true;
    if (!mayProbe()) return false;

    const { workspace } = runner.context;
    const oid = await workspace.store.write('blob', SYNTAX_ERROR);
    const mode = runs.diffs.find((diff) => diff.path === path)?.newMode ?? '100644';
    const tree = await editTree(workspace.store, runs.result.tree, new Map([[path, { mode, oid }]]));
    const where = `on the result with ${displayPath(path)} broken, to see if it is run`;
    const probe = await runOn(runs.check, { ...runner.request('result'), tree, where, again: true }, runner.context);
    result.evidence.push(probe.evidence);
    if (!hasPassed(probe)) return true;
  }
  return false;
}
