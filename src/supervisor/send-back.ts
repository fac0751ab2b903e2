import { createRedactor } from '../policy/redact.ts';
import type { TreeId } from '../record/change.ts';
import type { EventOf } from '../record/event.ts';
import { Failure } from '../record/failure.ts';
import { accountsOf, type Finding } from '../record/finding.ts';
import type { Comment } from '../record/follow-up.ts';
import { displayPath } from '../record/path.ts';
import type { Task } from '../record/task.ts';
import { nameSome, shorten, splitLines } from '../record/text.ts';
import { treeWithTest } from '../review/challenge/reproduction.ts';
import type { TestFile } from '../review/challenge/sighting.ts';
import { findingText } from '../review/model/finding-text.ts';
import { reproducingTest } from '../review/rounds.ts';
import { HIDDEN } from '../review/selection.ts';
import { frozenTree } from '../workspace/trees.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { findingOf } from './remarks.ts';
import { anyWordsOf } from './words.ts';

export interface SendBack {
  /** If none are named, those that the person has marked. */
  findings?: string[];
  note?: string;
  /** Put the findings' reproducing tests into the change first. */
  addTests?: boolean;
}

/** All that goes back to the implementer. */
export interface Parcel {
  findings: Finding[];
  comments: Comment[];
  note: string | undefined;
  /** The tests that join the change. */
  tests: TestFile[];
  /** All of it, in words for the implementer. */
  text: string;
}

export async function packParcel(workspace: Workspace, task: Task, how: SendBack): Promise<Parcel> {
  const named = how.findings?.map((id) => findingOf(task, id));
  const findings = named?.length ? [...new Set(named)] : task.findings.filter(({ queued }) => queued);
  const comments = task.comments.filter(
    ({ sent, finding }) => !sent && (!finding || findings.some(({ id }) => id === finding)),
  );
  const note = await anyWordsOf(how.note, 'note');
  if (!findings.length && !comments.length && !note)
    throw new Failure(
      'usage',
      'nothing-to-send',
      'There is nothing to send back. Choose a finding, or write a comment or a note.',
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
  const parts = [
    `The person sends back these points of a ${task.kind === 'audit' ? 'code audit' : 'review'}. Mend each. If one is wrong, leave the code and say why in your summary.`,
  ];
  if (changed.length) {
    parts.push(
      'The reviewed change is already committed in your copy, so git shows only your own edits. ' +
        `It changed ${nameSome(changed, 30)}, with the goal: ${task.brief.goal}`,
    );
  }
  for (const finding of findings) {
    const test = await reproducingTest(finding, task, workspace);
    // Two challengers can choose one name, and only one of their tests can have it.
    const added = test && how.addTests && !tests.some(({ path }) => path === test.path);
    if (added) tests.push(test);
    const { challenge } = finding;
    const lines = [
      `## ${finding.id}`,
      ...accountsOf(finding).map((account) => findingText(account, task)),
      ...(await removedLines(workspace, task, finding)),
      finding.grade === 'unsupported' && 'Its citations could not be verified.',
      challenge?.finished && `A second reviewer finds it ${challenge.outcome}: ${challenge.reason}`,
      added && `${test.path} reproduces it, and is now among the files. Make it pass without changing it.`,
      test && !added && `The harness will run this test again, as ${test.path}. It must pass:\n${test.text}`,
      ...comments.filter((one) => one.finding === finding.id).map(({ text }) => `The person adds: ${text}`),
    ];
    parts.push(lines.filter(Boolean).join('\n'));
  }
  for (const { at, text } of comments.filter(({ finding }) => !finding)) {
    const place = at && ` on ${displayPath(at.path)}:${at.line}${at.side === 'base' ? ' (before the change)' : ''}`;
    parts.push(`## The person's comment${place ?? ''}\n${text}`);
  }
  if (note) parts.push(`## The person's note\n${note}`);
  return { findings, comments, note, tests, text: parts.join('\n\n') };
}

/** The cited lines of the base, which the implementer has no way to read. */
async function removedLines(workspace: Workspace, { evidence }: Task, finding: Finding): Promise<string[]> {
  const quotes: string[] = [];
  for (const { evidence: id, lines } of accountsOf(finding).flatMap(({ citations }) => citations)) {
    const cited = evidence.find((one) => one.id === id);
    if (cited?.kind !== 'code' || cited.side !== 'base' || !lines) continue;
    const text = await createRedactor().text((await frozenTree(workspace, cited.tree).readText(cited.path)) ?? '');
    const quoted = splitLines(text).slice(lines.start - 1, lines.end);
    quotes.push(`Before the change, ${cited.title} read:\n${shorten(quoted.join('\n'), 2000)}`);
  }
  return [...new Set(quotes)];
}

/** The record of a parcel that `task` takes up. */
export function sentBack({ findings, comments, note }: Parcel, task: string, by: string): EventOf<'sent-back'> {
  return {
    type: 'sent-back',
    by,
    task,
    note,
    findings: findings.map(({ id }) => id),
    comments: comments.map(({ id }) => id),
  };
}

export async function testOf(workspace: Workspace, task: Task, id: string): Promise<TestFile> {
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
