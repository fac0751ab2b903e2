import * as vscode from 'vscode';
import { messageOf } from '../../record/failure.ts';
import { type Citation, isStanding } from '../../record/finding.ts';
import type { CommentPlace } from '../../record/follow-up.ts';
import type { TaskAddress } from '../../task/panel/actions.ts';
import { actionsOn } from '../../task/finding-actions.ts';
import { findingView } from '../../task/views/finding.ts';
import { coalesce } from '../coalesce.ts';
import type { Repositories } from '../repositories.ts';
import { keyOf } from '../task-view.ts';
import { roundOf } from '../../task/rounds.ts';
import type { TaskList } from '../tasks/task-list.ts';
import { CommentingRanges } from './commenting-ranges.ts';
import { excerptOf } from './excerpts.ts';
import { frozenFileAt, type Place, placeOf, rangeOf, SCHEME, type Shown, uriIn } from './frozen-files.ts';
import { literal } from './markdown.ts';
import { findingComments, findingLabel, ownComment } from './thread-text.ts';
import { placeText } from '../../task/views/text.ts';
import { tabTitle } from './all-files.ts';
import { hasTab } from './open.ts';

const { Collapsed, Expanded } = vscode.CommentThreadCollapsibleState;
const { Resolved, Unresolved } = vscode.CommentThreadState;

/** What a thread is about. */
type Topic = CommentPlace & { address: TaskAddress };

/** A thread as the ledger would have it. `facts` are what its text is made from. */
interface Wanted {
  key: string;
  topic: Topic;
  place: Place;
  facts: unknown;
  look: { label: string; contextValue: string; canReply: boolean; open: boolean };
  comments(): Promise<vscode.Comment[]>;
}

const threadKey = ({ address, round }: Shown, name: string) => `${keyOf(address)}/${round.round}/${name}`;

/** Findings and the person's comments as threads, for each round that has a tab open. They only mirror the ledger. */
export class Threads implements vscode.Disposable {
  private readonly controller = vscode.comments.createCommentController('countersign', 'Countersign');
  private readonly drawn = new Map<string, { thread: vscode.CommentThread; topic: Topic; signature: string }>();
  private readonly repositories: Repositories;
  private readonly tasks: TaskList;
  private readonly listeners: vscode.Disposable;
  private readonly ranges = new CommentingRanges(this.controller, {
    threads: () => [...this.drawn.values()].map(({ thread }) => thread),
    takesComments: (uri) => {
      const shown = this.shownAt(uri);
      return shown !== undefined && takesReplies(shown);
    },
  });
  private lastDraw = Promise.resolve();
  /** The round whose diff is about to have a tab. */
  private opening: Shown | undefined;
  /** The thread that the reviewer went to. */
  private reached: { key: string; uri: string } | undefined;

  constructor(repositories: Repositories, tasks: TaskList) {
    this.repositories = repositories;
    this.tasks = tasks;
    this.controller.options = {
      prompt: 'Comment…',
      placeHolder: 'It goes in the record, and with the next send-back.',
    };
    const redraw = coalesce(() => this.drawNext());
    const onDocument = ({ uri }: vscode.TextDocument) => uri.scheme === SCHEME && redraw();
    this.listeners = vscode.Disposable.from(
      tasks.onDidChange(redraw),
      vscode.workspace.onDidOpenTextDocument(onDocument),
      vscode.window.tabGroups.onDidChangeTabs(redraw),
    );
  }

  /** Makes a round's threads before `open` shows its diff. Threads made later would push the wanted line out of view. */
  async drawBefore(shown: Shown, open: () => Promise<void>): Promise<void> {
    this.opening = shown;
    try {
      await this.drawNext();
      await open();
    } finally {
      this.opening = undefined;
      void this.drawNext();
    }
  }

  /** A thread that the person has only just begun is about its line. */
  topicOf(thread: vscode.CommentThread): Topic | undefined {
    const known = [...this.drawn.values()].find((one) => one.thread === thread);
    const file = frozenFileAt(thread.uri);
    if (known || !file) return known?.topic;
    return { address: file.address, at: { path: file.path, side: file.side, line: (thread.range?.end.line ?? 0) + 1 } };
  }

  /** The file's other findings fold, so that the buttons on the screen are this one's. */
  expand(shown: Shown, id: string): void {
    const finding = shown.round.findings.find((one) => one.id === id);
    const place = finding && placeOf(shown.round, finding);
    this.reached = place && { key: threadKey(shown, id), uri: uriIn(shown.address, shown.round, place).toString() };
    for (const [key, { thread, topic }] of this.drawn) {
      if (key === this.reached?.key) thread.collapsibleState = Expanded;
      else if (this.givesWay(key, thread, topic)) thread.collapsibleState = Collapsed;
    }
  }

  private givesWay(key: string, { uri }: vscode.CommentThread, { finding }: Topic): boolean {
    return finding !== undefined && this.reached?.uri === uri.toString() && this.reached.key !== key;
  }

  dispose(): void {
    this.listeners.dispose();
    this.controller.dispose();
  }

  private shownAt(uri: vscode.Uri): Shown | undefined {
    const file = frozenFileAt(uri);
    return file && this.latest(file.address, file.round);
  }

  private latest(address: TaskAddress, round: number): Shown | undefined {
    const task = this.tasks.at(address)?.task;
    return task && { address, task, round: roundOf(task, round) };
  }

  /** Draws never overlap. A diff that waits to open comes here directly, since `coalesce` pauses between runs. */
  private drawNext(): Promise<void> {
    return (this.lastDraw = this.lastDraw.then(() => this.draw()).catch(console.error));
  }

  private async draw(): Promise<void> {
    const rounds = new Map<string, Shown>();
    for (const { uri } of vscode.workspace.textDocuments) {
      const shown = this.shownAt(uri);
      if (shown) rounds.set(threadKey(shown, ''), shown);
    }
    for (const [key, shown] of rounds) if (!hasTab(shown)) rounds.delete(key);
    const opening = this.opening && this.latest(this.opening.address, this.opening.round.round);
    if (opening) rounds.set(threadKey(opening, ''), opening);
    const stale = new Set(this.drawn.keys());
    for (const shown of rounds.values()) {
      for (const wanted of [...this.findingThreads(shown), ...lineThreads(shown)]) {
        stale.delete(wanted.key);
        await this.drawOne(shown, wanted, rounds.size > 1 ? tabTitle(shown) : undefined);
      }
    }
    for (const key of stale) {
      this.drawn.get(key)?.thread.dispose();
      this.drawn.delete(key);
    }
    this.ranges.offer([...rounds].map(([key, shown]) => `${key} ${takesReplies(shown)}`).join());
  }

  /** The Comments view shows a thread by its first author, so `owner` tells those of several tasks apart. */
  private async drawOne({ address, round }: Shown, wanted: Wanted, owner: string | undefined): Promise<void> {
    const { key, topic, place, facts, look } = wanted;
    const signature = JSON.stringify([facts, look, owner]);
    const before = this.drawn.get(key);
    if (before?.signature === signature) return;
    const comments = await wanted.comments();
    const [first] = comments;
    if (first && owner) first.author = { name: `${first.author.name}, in ${owner}` };
    const thread =
      before?.thread ?? this.controller.createCommentThread(uriIn(address, round, place), rangeOf(place), comments);
    const { open, ...rest } = look;
    const state = open ? Unresolved : Resolved;
    // A thread that the person has folded stays so, until it is settled or opened again.
    if (!before || thread.state !== state)
      thread.collapsibleState = open && !this.givesWay(key, thread, topic) ? Expanded : Collapsed;
    Object.assign(thread, { ...rest, state, comments });
    this.drawn.set(key, { thread, topic, signature });
  }

  private findingThreads(shown: Shown): Wanted[] {
    const { address, task, round } = shown;
    const excerpt = async (citation: Citation) =>
      excerptOf(await this.repositories.at(address.root), task, citation).catch((error: unknown) =>
        literal(`The evidence cannot be read. ${messageOf(error)}`),
      );
    return round.findings.flatMap((finding) => {
      const place = placeOf(round, finding);
      if (!place) return [];
      const replies = findingView(finding, task).comments;
      const canReply = takesReplies(shown);
      const label =
        (round !== task ? `Stale: round ${round.round} · ` : task.stale ? 'Stale · ' : '') + findingLabel(finding);
      const actions = round === task ? ['finding', ...actionsOn(task.actions, finding)] : [];
      const contextValue = actions.map((action) => `<${action}>`).join('');
      return {
        key: threadKey(shown, finding.id),
        topic: { address, finding: finding.id },
        place,
        facts: [finding, replies],
        look: { label, contextValue, canReply, open: isStanding(finding) },
        comments: async () => [
          ...(await findingComments(task, finding, excerpt)),
          ...replies.map((reply) => ownComment(address, reply)),
        ],
      };
    });
  }
}

function takesReplies({ task, round }: Shown): boolean {
  return round === task && task.actions.includes('comment');
}

function lineThreads(shown: Shown): Wanted[] {
  const { address, task, round } = shown;
  const onLines = task.comments.filter((one) => one.round === round.round && one.at && !one.finding);
  const nameOf = ({ at }: CommentPlace) => JSON.stringify([at?.side, at?.path, at?.line]);
  return [...new Set(onLines.map(nameOf))].map((name) => {
    const comments = onLines.filter((one) => nameOf(one) === name);
    const at = comments[0]!.at!;
    return {
      key: threadKey(shown, name),
      topic: { address, at },
      place: at,
      facts: comments,
      look: {
        label: `Comment on ${placeText(at.path, at.line)}`,
        contextValue: '',
        canReply: takesReplies(shown),
        open: true,
      },
      comments: async () => comments.map((comment) => ownComment(address, comment)),
    };
  });
}
