import { readFile, stat } from 'node:fs/promises';
import { basename } from 'node:path';
import { userName } from '../git/checkout.ts';
import type { Ledger } from '../ledger/ledger.ts';
import type { Event } from '../record/event.ts';
import { Failure, messageOf } from '../record/failure.ts';
import { accountsOf, type Finding, type FindingDecision } from '../record/finding.ts';
import type { CommentPlace } from '../record/follow-up.ts';
import { displayPath } from '../record/path.ts';
import type { Task, TaskRecord } from '../record/task.ts';
import { shorten } from '../record/text.ts';
import { rememberDecision } from '../review/dismissals.ts';
import { frozenTree } from '../workspace/trees.ts';
import { type Desk, requireTrust } from './host.ts';
import { updateLensRecords } from './lens-records.ts';
import { anyWordsOf, reasonFor, wordsOf } from './words.ts';

const LONGEST_ATTESTATION = 5_000_000;

/** What a person adds to a task without deciding it. It needs no lease, so it works while a round runs. */
async function remark(desk: Desk, id: string, act: (ledger: Ledger, by: string) => Promise<unknown>): Promise<Task> {
  requireTrust(desk);
  const ledger = await desk.tasks.find(id);
  await act(ledger, await userName(desk.workspace.root));
  return desk.tasks.read(ledger);
}

const append = (desk: Desk, id: string, event: (task: TaskRecord, by: string) => Event) =>
  remark(desk, id, (ledger, by) => ledger.append((task) => event(task, by)));

/** Any lens's id for a grouped finding names the whole group. */
export function findingOf(task: TaskRecord, id: string): Finding {
  const finding = task.findings.find((one) => accountsOf(one).some((account) => account.id === id));
  if (finding) return finding;
  const fate = task.comparison?.fates.find((one) => one.finding === id);
  const next = fate?.as ? `It was raised again as ${fate.as}.` : 'Show the task to see their ids.';
  throw new Failure(
    'usage',
    'unknown-finding',
    `Task ${task.id} has no finding "${id}"${fate ? ' in its latest round' : ''}. ${next}`,
  );
}

export async function decideFinding(
  desk: Desk,
  id: string,
  findingId: string,
  decision: FindingDecision['decision'],
  text: string,
): Promise<Task> {
  const reason =
    (await (decision === 'dismissed' ? reasonFor('dismissing a finding', text) : anyWordsOf(text, 'reason'))) ?? '';
  return remark(desk, id, async (ledger, by) => {
    await ledger.append((task) => ({
      type: 'finding-decided',
      finding: findingOf(task, findingId).id,
      decided: { decision, reason, by },
    }));
    const task = await ledger.task();
    // A bundle could pass a harmless text off under the fingerprint of a real fault.
    if (!task.bundle) await rememberDecision(desk.workspace, ledger.id, findingOf(task, findingId));
    await updateLensRecords(desk, ledger);
  });
}

export function queueFinding(desk: Desk, id: string, finding: string, queued: boolean): Promise<Task> {
  return append(desk, id, (task, by) => ({ type: 'finding-queued', by, finding: findingOf(task, finding).id, queued }));
}

export async function comment(desk: Desk, id: string, words: string, { finding, at }: CommentPlace): Promise<Task> {
  const text = await wordsOf(words, 'comment');
  return remark(desk, id, async (ledger, by) => {
    const tree = at && (await ledger.task())[`${at.side}Tree`];
    if (at && !(tree && (await frozenTree(desk.workspace, tree).read(at.path))))
      throw new Failure(
        'usage',
        'unknown-path',
        `The ${at.side} of task ${ledger.id} has no file ${displayPath(at.path)}.`,
      );
    // Counting events keeps the id of a withdrawn comment from being given again.
    await ledger.append((task) => ({
      type: 'commented',
      comment: { id: `c${task.events}`, by, text, at, finding: finding && findingOf(task, finding).id },
    }));
  });
}

export function withdrawComment(desk: Desk, id: string, commentId: string): Promise<Task> {
  return append(desk, id, (task, by) => {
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

export async function attest(desk: Desk, id: string, { text = '', file, request }: Attestation): Promise<Task> {
  const stored = await wordsOf(file ? await readLog(file) : text, file ? 'log' : 'note', LONGEST_ATTESTATION);
  const title = file ? await wordsOf(text.trim() || basename(file), 'title') : stored.split('\n', 1)[0]!;
  const heading = shorten(title, 80);
  return remark(desk, id, async (ledger, by) => {
    const { resultTree: tree, requests } = await ledger.task();
    if (!tree) throw new Failure('refused', 'wrong-state', `Task ${ledger.id} has no change yet.`);
    if (request !== undefined && !requests.some((one) => one.id === request))
      throw new Failure(
        'usage',
        'unknown-request',
        `Task ${ledger.id} has no request "${request}". Show the task to see their ids.`,
      );
    const draft = { kind: 'attestation', tree, title: heading, by, request: request ?? null } as const;
    await ledger.addEvidence(draft, await ledger.blobs.put(stored));
  });
}

/** The implementer reads it before its next step. */
export async function note(desk: Desk, id: string, words: string): Promise<Task> {
  const text = await wordsOf(words, 'note');
  return remark(desk, id, async (ledger, by) => {
    const { agents, brief } = await desk.tasks.read(ledger);
    if (!agents.some(({ role, exit }) => role === 'implementer' && exit === null))
      throw new Failure(
        'refused',
        'wrong-state',
        `The implementer of task ${ledger.id} is not at work. Send the change back with a note instead.`,
      );
    if (brief.agent)
      throw new Failure(
        'refused',
        'outside-agent',
        'An outside agent cannot be told anything while it works. Stop it, then resume it with a note.',
      );
    await ledger.append({ type: 'noted', by, text });
  });
}
