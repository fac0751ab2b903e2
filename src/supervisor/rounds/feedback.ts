import type { TreeId } from '../../record/change.ts';
import type { EventOf } from '../../record/event.ts';
import { Failure } from '../../record/failure.ts';
import { accountsOf, type Finding } from '../../record/finding.ts';
import type { Comment } from '../../record/follow-up.ts';
import { displayPath } from '../../record/path.ts';
import type { Task } from '../../record/task.ts';
import { nameSome, shorten, splitLines } from '../../record/text.ts';
import { treeWithTest } from '../../review/challenge/added-file.ts';
import type { TestFile } from '../../review/challenge/test-outcome.ts';
import { findingText } from '../../review/model/finding-text.ts';
import { reproducingTest, storedTest } from '../../review/rounds.ts';
import { HIDDEN } from '../../record/change.ts';
import { roundOf } from '../../task/rounds.ts';
import { findingOf } from '../../task/finding-actions.ts';
import { frozenTree } from '../../workspace/trees.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { optionalText } from '../decisions/typed-text.ts';
import { redactorFor } from '../rules/secrets.ts';
import { requestForTests } from '../../task/views/hunks.ts';
import { independentTestToAdd } from '../../task/actions.ts';

export interface SendBack {
  /** If unset, those that the person has marked. */
  findings?: string[];
  note?: string;
  /** Put the findings' reproducing tests into the change first. */
  addTests?: boolean;
  /** Ask for tests of what no test runs, needs or notices. */
  forTests?: boolean;
}

/** All that goes back to the implementer. */
export interface Feedback {
  findings: Finding[];
  comments: Comment[];
  note: string | undefined;
  /** The tests that join the change. */
  tests: TestFile[];
  /** All of it, in words for the implementer. */
  text: string;
  /** Its record, but for who sends it to which task. */
  event: Omit<EventOf<'sent-back'>, 'by' | 'task'>;
}

export async function collectFeedback(workspace: Workspace, task: Task, how: SendBack): Promise<Feedback> {
  const named = how.findings?.map((id) => findingOf(task, id));
  const findings = named ? [...new Set(named)] : task.findings.filter(({ queued }) => queued);
  const comments = task.comments.filter(
    ({ sent, finding }) => !sent && (!finding || findings.some(({ id }) => id === finding)),
  );
  const notes = [how.forTests && requestForTests(task), await optionalText(workspace, how.note, 'note')];
  const note = notes.filter(Boolean).join('\n\n') || undefined;
  if (!findings.length && !comments.length && !note)
    throw new Failure(
      'usage',
      'nothing-to-send',
      'Nothing was chosen to send back. Name a finding, or write a comment or a note.',
    );

  const hidden = new Set(task.exempt.filter(({ reason }) => reason === HIDDEN).map(({ path }) => path));
  const secret = findings.find(({ path }) => path !== null && hidden.has(path));
  if (secret)
    throw new Failure(
      'refused',
      'hidden-path',
      `${secret.id} is in a file that the policy hides from agents. Mend it by hand.`,
    );
  const changed = task.files.filter(({ path }) => !hidden.has(path)).map(({ path }) => displayPath(path));

  const tests: TestFile[] = [];
  const lead = `The person sends back these points of a ${task.kind === 'audit' ? 'code audit' : 'review'}. Mend each. If one is wrong, leave the code and say why in your summary.`;
  const situation = changed.length
    ? `The reviewed change is already committed in your copy, so git shows only your own edits. It changed ${nameSome(changed, 30)}, with the goal: ${task.brief.goal}`
    : undefined;
  const [parts, addedTests]: [string[], string[]] = [[], []];
  for (const finding of findings) {
    const test = await reproducingTest(finding, task, workspace);
    // Two challengers can choose one name, and only one of their tests can have it.
    const added = test && how.addTests && !tests.some(({ path }) => path === test.path);
    if (added) tests.push(test);
    if (added)
      addedTests.push(
        `${test.path} reproduces ${finding.id}, and is now among the files. Make it pass without changing it.`,
      );
    const { challenge } = finding;
    const lines = [
      `## ${finding.id}`,
      ...accountsOf(finding).map((account) => findingText(account, task)),
      ...(await removedLines(workspace, task, finding)),
      finding.grade === 'unsupported' && 'Its citations could not be verified.',
      challenge?.finished && `A second reviewer finds it ${challenge.outcome}: ${challenge.reason}`,
      test && !added && `The harness will run this test again, as ${test.path}. It must pass:\n${test.text}`,
      ...comments.filter((one) => one.finding === finding.id).map(({ text }) => `The person adds: ${text}`),
    ];
    parts.push(lines.filter(Boolean).join('\n'));
  }
  for (const comment of comments.filter(({ finding }) => !finding))
    parts.push(`## The person's comment${await placeOf(comment, task, workspace)}\n${comment.text}`);
  if (note) parts.push(`## The person's note\n${note}`);
  const ids = { findings: findings.map(({ id }) => id), comments: comments.map(({ id }) => id) };
  // A later round may start from other files, so what is kept for it says nothing of these.
  const event = {
    type: 'sent-back',
    ...ids,
    note,
    text: await (await redactorFor(workspace, { base: task.baseTree })).text([lead, ...parts].join('\n\n')),
  } as const;
  return {
    findings,
    comments,
    note,
    tests,
    event,
    text: [lead, situation, ...parts, ...addedTests].filter(Boolean).join('\n\n'),
  };
}

/** A line of an earlier round may have moved, so it is quoted. */
async function placeOf({ at, round }: Comment, task: Task, workspace: Workspace): Promise<string> {
  if (!at) return '';
  const place = ` on ${displayPath(at.path)}:${at.line}${at.side === 'base' ? ' (before the change)' : ''}`;
  const tree = roundOf(task, round)[`${at.side}Tree`];
  if (round === task.round || !tree || task.exempt.some(({ path }) => path === at.path)) return place;
  const text = await (
    await redactorFor(workspace, { base: task.baseTree })
  ).text((await frozenTree(workspace, tree).readText(at.path)) ?? '');
  return `${place} as it was in round ${round}, where it read: ${shorten(splitLines(text)[at.line - 1]?.trim() ?? '', 200)}`;
}

/** The cited lines of the base, which the implementer has no way to read. */
async function removedLines(workspace: Workspace, task: Task, finding: Finding): Promise<string[]> {
  const quotes: string[] = [];
  for (const { evidence: id, lines } of accountsOf(finding).flatMap(({ citations }) => citations)) {
    const cited = task.evidence.find((one) => one.id === id);
    if (cited?.kind !== 'code' || cited.side !== 'base' || !lines) continue;
    const text = await (
      await redactorFor(workspace, { base: task.baseTree })
    ).text((await frozenTree(workspace, cited.tree).readText(cited.path)) ?? '');
    const quoted = splitLines(text).slice(lines.start - 1, lines.end);
    quotes.push(`Before the change, ${cited.title} read:\n${shorten(quoted.join('\n'), 2000)}`);
  }
  return [...new Set(quotes)];
}

/** The test that reproduces a finding or, with none named, the independent test. */
export async function testOf(workspace: Workspace, task: Task, id: string | undefined): Promise<TestFile> {
  if (id === undefined) {
    const own = independentTestToAdd(task) && (await storedTest(task.independentTest!.trial!, task, workspace));
    if (own) return own;
    throw new Failure('usage', 'no-test', `Task ${task.id} has no independent test to add. Name a reproduced finding.`);
  }
  const test = await reproducingTest(findingOf(task, id), task, workspace);
  if (test) return test;
  throw new Failure('refused', 'not-reproduced', `No test reproduces ${id}, so there is none to add.`);
}

/** A test never replaces a file of the change. */
export async function treeWithTests(workspace: Workspace, tree: TreeId, tests: TestFile[]): Promise<TreeId> {
  let result = tree;
  for (const test of tests) {
    const there = await frozenTree(workspace, result).read(test.path);
    if (there && Buffer.from(there).toString() !== test.text)
      throw new Failure(
        'refused',
        'path-taken',
        `The change has another ${displayPath(test.path)}, so the test cannot be added.`,
      );
    result = await treeWithTest(workspace, result, test);
  }
  return result;
}
