import { posix } from 'node:path';
import { cite, placeInResult } from '../../evidence/changed-lines.ts';
import { groupBy } from '../../base/group-by.ts';
import { isTestPath } from '../../ecosystems/test-files.ts';
import type { FileDiff, Side } from '../../record/change.ts';
import type { DraftFinding } from '../../record/draft.ts';
import type { Severity } from '../../record/finding.ts';
import { count, nameSome, shorten } from '../../record/text.ts';
import type { SyntaxNode } from '../../ecosystems/syntax/node.ts';
import { worstFirst } from '../worst-first.ts';
import { fullName, type Mark, marksOn, type Scope } from './cases.ts';
import { type Matching, matchScopes } from './match.ts';
import type { TestFile } from './read.ts';
import { type SourceChange, sourceChange } from './source-change.ts';
import { type Weakening, weakenings } from './weakening.ts';

const MOST_CITED = 5;
const MOST_LINES = 40;

const quote = (node: SyntaxNode) => `\`${shorten(node.text.replace(/\s+/g, ' '), 140)}\``;
const nameOf = (scope: Scope) => (scope.kind === 'file' ? scope.path : `"${shorten(fullName(scope), 90)}"`);
const citeNode = (side: Side, { path }: Scope, { line, endLine }: SyntaxNode) =>
  cite(side, path, line, Math.min(endLine, line + MOST_LINES));

/** One finding for each new mark, however many tests it covers. */
function markFindings({ successors, fresh }: Matching): DraftFinding[] {
  const all = [...successors, ...fresh.map((now) => [undefined, now] as const)];
  const marked = all.flatMap(([old, now]) => {
    const had = new Set(old ? marksOn(old).map(({ kind }) => kind) : []);
    const isNew = ({ kind }: Mark) => !had.has(kind) && (kind === 'focus' || !had.has('skip'));
    return now.kind === 'test'
      ? marksOn(now)
          .filter(isNew)
          .map((mark) => ({ mark, now, existed: old !== undefined }))
      : [];
  });
  // A mark that was already there is not news for a test that joins its suite.
  const oldMarks = new Set(
    [...successors].flatMap(([old, now]) =>
      now.marks.filter(({ kind }) => old.marks.some((mark) => mark.kind === kind)),
    ),
  );
  return [...groupBy(marked, ({ mark }) => mark)].flatMap(([mark, covered]): DraftFinding | [] => {
    const existing = covered.filter(({ existed }) => existed);
    // A new test may end early or expect a panic. Only an old one is silenced that way.
    const isOrdinary = mark.node.type.startsWith('return') || mark.node.text.startsWith('#[should_panic');
    if (existing.length === 0 && (oldMarks.has(mark) || isOrdinary)) return [];
    const tests = (existing.length > 0 ? existing : covered).map(({ now }) => now);
    const { path } = tests[0]!;
    const { line, endLine } = mark.node;
    const subject = tests.length === 1 ? `Test ${nameOf(tests[0]!)} is` : `${count(tests.length, 'test')} are`;
    const where = { path, line, citations: [cite('result', path, line, Math.min(endLine, line + 2))] };
    const names = nameSome(tests.map(nameOf));
    if (mark.kind === 'focus') {
      const detail = `While ${names} is focused, the runner leaves out the other tests, and their failures go unseen.`;
      return { ...where, rule: 'test-focused', severity: 'high', title: `${subject} focused`, detail };
    }
    const always = mark.kind === 'skip';
    const title = `${subject} ${existing.length > 0 ? 'now' : 'new and'} skipped${always ? '' : ' under a condition'}`;
    const severity = existing.length > 0 ? (always ? 'high' : 'medium') : always ? 'medium' : 'info';
    const detail = `Line ${line} keeps a failure of ${names} from failing the run${always ? '' : ', when its condition holds'}.`;
    return { ...where, rule: 'test-skipped', severity, title, detail };
  });
}

function weighDeletion(tests: Scope[], replacements: number, source: SourceChange): [Severity, excuse: string] {
  if (tests.every((test) => source.removesSubjectOf(test)))
    return ['low', 'The change also removes code that they call.'];
  if (tests.every((test) => source.removesSubjectOf(test) || source.retiresNameIn(test)))
    return ['medium', 'The change also removes code that mentions what they use.'];
  if (replacements === 0) return ['high', 'No test in the file takes their place.'];
  return [replacements >= tests.length ? 'medium' : 'high', `The file gains ${count(replacements, 'other test')}.`];
}

function deletionFindings(
  { gone, fresh, successors }: Matching,
  files: TestFile[],
  source: SourceChange,
): DraftFinding[] {
  const isTest = ({ kind }: Scope) => kind === 'test';
  const survivors = [...fresh, ...successors.values()];
  const added = groupBy(fresh.filter(isTest), ({ path }) => path);
  const lost = gone.filter((scope) => isTest(scope) && !marksOn(scope).some(({ kind }) => kind === 'skip'));
  if (lost.length === 0) return [];
  const stillThere = new Set(survivors.filter(isTest).map(({ body }) => body.normalized));
  const byPath = groupBy(
    lost.filter(({ body }) => !stillThere.has(body.normalized)),
    ({ path }) => path,
  );
  return files.flatMap(({ diff }): DraftFinding | [] => {
    const tests = byPath.get(diff.oldPath ?? diff.path);
    if (!tests) return [];
    const [severity, excuse] = weighDeletion(tests, added.get(diff.path)?.length ?? 0, source);
    return {
      rule: 'test-deleted',
      severity,
      title: tests.length === 1 ? `Test ${nameOf(tests[0]!)} is deleted` : `${count(tests.length, 'test')} are deleted`,
      detail: `No longer run, here or in another changed file: ${nameSome(tests.map(nameOf))}. ${excuse}`,
      path: diff.path,
      line: placeInResult(diff, tests[0]!.node.line),
      citations: tests.slice(0, MOST_CITED).map((test) => citeNode('base', test, test.node)),
    };
  });
}

/** A rename can take a file out of the runner's sight while all its tests stay in it. */
function hiddenFileFindings(files: TestFile[]): DraftFinding[] {
  return files.flatMap(({ diff: { path, oldPath }, result }): DraftFinding | [] => {
    const [was, is] = [oldPath ?? path, path].map((each) => isTestPath(posix.basename(each)));
    if (!was || is || !result.some(({ kind }) => kind === 'test')) return [];
    const title = 'A test file is renamed so that runners may not find it';
    const detail = `${oldPath} had a name that marks a test file. ${path} does not.`;
    return {
      rule: 'test-file-renamed',
      severity: 'high',
      title,
      detail,
      path,
      line: null,
      citations: [{ kind: 'file', path }],
    };
  });
}

const WORDING: Record<Weakening['rule'], [noun: string, verb: string]> = {
  'assertion-removed': ['assertion', 'removed'],
  'assertion-loosened': ['assertion', 'loosened'],
  'expectation-rewritten': ['expected value', 'rewritten'],
  'test-case-removed': ['test case', 'removed'],
};

function weakeningFindings(matching: Matching, files: TestFile[], source: SourceChange): DraftFinding[] {
  const diffOf = new Map(files.map(({ diff }) => [diff.path, diff]));
  const groups = groupBy(weakenings(matching, source), ({ rule, now }) => `${rule} ${now.path}`);
  return [...groups.values()].map((group) => {
    const shown = group.toSorted(worstFirst).slice(0, MOST_CITED);
    const { rule, severity, old, now, before, after } = shown[0]!;
    const [noun, verb] = WORDING[rule];
    const scopes = new Set(group.map((each) => each.now));
    const stories = shown.map((each) =>
      each.after?.node.text === each.before.node.text
        ? `A failure of ${quote(each.before.node)} no longer fails the test.`
        : `${quote(each.before.node)} ${each.after ? `became ${quote(each.after.node)}` : 'is gone'}.`,
    );
    const diff = diffOf.get(now.path)!;
    const formerPlace =
      old.path === (diff.oldPath ?? diff.path) ? placeInResult(diff, before.node.line) : now.node.line;
    return {
      rule,
      severity,
      title: `${count(group.length, noun)} ${verb} in ${scopes.size === 1 ? nameOf(now) : count(scopes.size, 'test')}`,
      detail: stories.join('\n'),
      path: now.path,
      line: after?.node.line ?? formerPlace,
      citations: shown.flatMap((each) => [
        citeNode('base', each.old, each.before.node),
        ...(each.after ? [citeNode('result', each.now, each.after.node)] : []),
      ]),
    };
  });
}

/** What a change does to the tests themselves. `diffs` are all of the change's. */
export function testFindings(files: TestFile[], diffs: FileDiff[]): DraftFinding[] {
  if (files.length === 0) return [];
  const matching = matchScopes(files);
  const source = sourceChange(diffs);
  return [
    ...markFindings(matching),
    ...deletionFindings(matching, files, source),
    ...hiddenFileFindings(files),
    ...weakeningFindings(matching, files, source),
  ];
}
