import { readFile, stat } from 'node:fs/promises';
import { basename } from 'node:path';
import { userName } from '../../git/checkout.ts';
import type { Ledger } from '../../ledger/ledger.ts';
import type { Event } from '../../record/event.ts';
import { Failure, messageOf } from '../../record/failure.ts';
import type { FindingDecision } from '../../record/finding.ts';
import type { CommentPlace } from '../../record/follow-up.ts';
import { displayPath, type RepoPath } from '../../record/path.ts';
import type { Answer } from '../../record/question.ts';
import type { Task, TaskRecord } from '../../record/task.ts';
import { shorten } from '../../record/text.ts';
import { rememberDecision } from '../../review/dismissals.ts';
import { requireAction } from '../../task/actions.ts';
import { findingOf } from '../../task/finding-actions.ts';
import { hunksOf, workOf } from '../../task/rounds.ts';
import type { FrozenTree } from '../../record/tree.ts';
import { frozenTree } from '../../workspace/trees.ts';
import type { RepositoryContext } from '../context.ts';
import { updateLensStats } from '../tasks/lens-stats.ts';
import { answerQuestion } from '../rounds/questions.ts';
import { hunksIn, namesPart, type Part } from './hunks.ts';
import { optionalText, reasonFor, requiredText } from './typed-text.ts';
import { versionOf } from '../../task/views/files.ts';

type Line = NonNullable<CommentPlace['at']>;

const LONGEST_ATTESTATION = 5_000_000;

/** What a person adds to a task without deciding it. It needs no lease, so it works while a round runs. */
async function remark(
  repo: RepositoryContext,
  id: string,
  act: (ledger: Ledger, by: string) => Promise<unknown>,
): Promise<Task> {
  const ledger = await repo.tasks.find(id);
  await act(ledger, await userName(repo.workspace.root));
  return repo.tasks.read(ledger);
}

const append = (repo: RepositoryContext, id: string, event: (task: TaskRecord, by: string) => Event) =>
  remark(repo, id, (ledger, by) => ledger.append((task) => event(task, by)));

/** All or none: an unknown id refuses the others too. */
export async function decideFindings(
  repo: RepositoryContext,
  decision: FindingDecision['decision'],
  { id, findings, reason: text = '' }: { id: string; findings: string[]; reason?: string },
): Promise<Task> {
  const reason =
    (await (decision === 'dismissed'
      ? reasonFor(repo.workspace, 'dismissing a finding', text)
      : optionalText(repo.workspace, text, 'reason'))) ?? '';
  return remark(repo, id, async (ledger, by) => {
    const seen = await ledger.task();
    const ids = new Set(findings.map((finding) => findingOf(seen, finding).id));
    requireAction(seen, decision === 'dismissed' ? 'dismiss' : 'confirm');
    for (const finding of ids) {
      await ledger.append((task) => ({
        type: 'finding-decided',
        finding: findingOf(task, finding).id,
        decided: { decision, reason, by },
      }));
      // A bundle could pass a harmless text off under the fingerprint of a real fault.
      if (!seen.bundle) await rememberDecision(repo.workspace, ledger.id, findingOf(await ledger.task(), finding));
    }
    await updateLensStats(repo, ledger);
  });
}

/** Leaves hunks out of every accept of the task, or takes them back in. With none named, all. */
export function selectHunks(
  repo: RepositoryContext,
  { id, chosen, ...part }: Part & { id: string; chosen: boolean },
): Promise<Task> {
  return append(repo, id, (task, by) => {
    requireAction(task, 'select');
    const work = workOf(task)!;
    const hunks = namesPart(part) ? hunksIn(work, part) : hunksOf(work);
    return { type: 'hunks-chosen', by, excluded: chosen ? [] : hunks, included: chosen ? hunks : [] };
  });
}

export function markViewed(
  repo: RepositoryContext,
  { id, files: paths, viewed }: { id: string; files: RepoPath[]; viewed: boolean },
): Promise<Task> {
  return append(repo, id, (task, by) => {
    hunksIn(task, { files: paths });
    return {
      type: 'files-viewed',
      by,
      viewed,
      files: task.files.filter(({ path }) => paths.includes(path)).map(versionOf),
    };
  });
}

export function stop(repo: RepositoryContext, id: string): Promise<Task> {
  return remark(repo, id, async (ledger, by) => {
    requireAction(await repo.tasks.read(ledger), 'stop');
    await ledger.append({ type: 'stop-requested', by });
  });
}

/** With no question named, the first that waits. */
export async function answer(
  repo: RepositoryContext,
  { id, question, choice, text }: { id: string; question?: string } & Answer,
): Promise<Task> {
  const words = (await optionalText(repo.workspace, text, 'answer')) ?? '';
  return remark(repo, id, async (ledger, by) => {
    const task = await repo.tasks.read(ledger);
    requireAction(task, 'answer');
    await answerQuestion(ledger, question ?? task.questions[0]!.id, { choice, text: words }, by);
  });
}

export function queueFinding(repo: RepositoryContext, id: string, finding: string, queued: boolean): Promise<Task> {
  return append(repo, id, (task, by) => ({ type: 'finding-queued', by, finding: findingOf(task, finding).id, queued }));
}

export async function comment(
  repo: RepositoryContext,
  id: string,
  words: string,
  { finding, at }: CommentPlace,
): Promise<Task> {
  const text = await requiredText(repo.workspace, words, 'comment');
  return remark(repo, id, async (ledger, by) => {
    const tree = at && (await ledger.task())[`${at.side}Tree`];
    if (at) await requireLine(tree ? frozenTree(repo.workspace, tree) : undefined, at, ledger.id);
    // Counting events keeps the id of a withdrawn comment from being given again.
    await ledger.append((task) => ({
      type: 'commented',
      comment: { id: `c${task.events}`, by, text, at, finding: finding && findingOf(task, finding).id },
    }));
  });
}

async function requireLine(tree: FrozenTree | undefined, { path, line, side }: Line, id: string): Promise<void> {
  if (!(await tree?.read(path)))
    throw new Failure('usage', 'unknown-path', `The ${side} of task ${id} has no file ${displayPath(path)}.`);
  // An editor shows an empty line after the last line break.
  const last = ((await tree!.readText(path)) ?? '').split('\n').length;
  if (line > last) throw new Failure('usage', 'unknown-line', `${displayPath(path)} has no line ${line}.`);
}

export function withdrawComment(repo: RepositoryContext, id: string, commentId: string): Promise<Task> {
  return append(repo, id, (task, by) => {
    if (task.comments.some((one) => one.id === commentId && !one.sent))
      return { type: 'comment-withdrawn', by, comment: commentId };
    throw new Failure('usage', 'unknown-comment', `Task ${task.id} has no unsent comment "${commentId}".`);
  });
}

export interface Attestation {
  /** The note itself or, beside a file, its title. */
  text?: string;
  /** The absolute path of a log. */
  file?: string;
  /** The lens's request that it answers. */
  request?: string;
}

async function readLog(file: string): Promise<string> {
  try {
    const stats = await stat(file);
    // A device or a pipe has no size to check, and may have no end.
    if (!stats.isFile()) throw new Error('it is not a file');
    if (stats.size > LONGEST_ATTESTATION) throw new Error('it is over 5 MB. Attach the part that matters');
    const log = await readFile(file, 'utf8');
    if (log.includes('\0')) throw new Error('it is not UTF-8 text');
    return log;
  } catch (error) {
    throw new Failure('usage', 'bad-file', `${file} cannot be attached: ${messageOf(error)}.`);
  }
}

export async function attest(
  repo: RepositoryContext,
  id: string,
  { text = '', file, request }: Attestation,
): Promise<Task> {
  const stored = await requiredText(
    repo.workspace,
    file ? await readLog(file) : text,
    file ? 'log' : 'note',
    LONGEST_ATTESTATION,
  );
  const title = file
    ? await requiredText(repo.workspace, text.trim() || basename(file), 'title')
    : stored.split('\n', 1)[0]!;
  const heading = shorten(title, 80);
  return remark(repo, id, async (ledger, by) => {
    const task = await ledger.task();
    requireAction(task, 'attest');
    const { requests } = task;
    if (request !== undefined && !requests.some((one) => one.id === request))
      throw new Failure(
        'usage',
        'unknown-request',
        `Task ${ledger.id} has no request "${request}". Show the task to see their ids.`,
      );
    const draft = {
      kind: 'attestation',
      tree: task.resultTree!,
      title: heading,
      by,
      request: request ?? null,
    } as const;
    await ledger.addEvidence(draft, await ledger.blobs.put(stored));
  });
}

/** The implementer reads it before its next step. */
export async function note(repo: RepositoryContext, id: string, words: string): Promise<Task> {
  const text = await requiredText(repo.workspace, words, 'note');
  return remark(repo, id, async (ledger, by) => {
    requireAction(await repo.tasks.read(ledger), 'note');
    await ledger.append({ type: 'noted', by, text });
  });
}
