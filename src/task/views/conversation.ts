/** A task as one conversation: what the person said, what they were asked, and what each round came to. */
import type { Claim } from '../../record/agent.ts';
import type { Entry } from '../../record/event.ts';
import { accountsOf } from '../../record/finding.ts';
import { displayPath } from '../../record/path.ts';
import type { Question } from '../../record/question.ts';
import type { Task } from '../../record/task.ts';
import { count, nameSome } from '../../record/text.ts';
import { roundOf, roundsOf } from '../rounds.ts';
import { judge } from '../state/verdict.ts';
import { whyNot } from './answer.ts';
import { proofSummary } from './proof.ts';
import { decisionView, originText, type Tone, VERDICTS } from './task.ts';
import { capitalise, nameOf, placeText } from './text.ts';
import { HOST_TITLES } from '../../record/turn.ts';

export interface Message {
  seq: number;
  at: string;
  /** Only the harness's words rest on evidence. */
  from: 'person' | 'agent' | 'harness';
  who: string;
  /** What kind of message it is, in a few words. */
  label: string;
  lines: string[];
  tone?: Tone;
  /** With a round's result: what its implementer said of it. */
  claim?: Claim;
}

type Said = Omit<Message, 'seq' | 'at'>;

const byPerson = (by: string, label: string, ...lines: (string | undefined)[]): Said => ({
  from: 'person',
  who: nameOf(by),
  label,
  lines: lines.filter((line): line is string => Boolean(line)),
});

function resultOf(task: Task, number: number, isNewWork: boolean): Said {
  const round = { ...task, ...roundOf(task, number), state: 'awaiting-decision' as const };
  const { verdict, reasons } = judge(round);
  const { label, tone } = VERDICTS[verdict];
  const paths = round.files.map(({ path }) => displayPath(path));
  const lines = [
    paths.length > 0 && `${count(paths.length, 'file')} changed: ${nameSome(paths)}`,
    proofSummary(round),
    ...whyNot({ ...round, verdict, reasons }),
  ];
  return {
    from: 'harness',
    who: 'Countersign',
    label: `${number > 1 ? `Round ${number}, ${originText(round)}` : 'Round 1'}: ${label}`,
    tone,
    lines: lines.filter((line): line is string => Boolean(line)),
    claim: (isNewWork && round.claim) || undefined,
  };
}

export function conversationOf(entries: readonly Entry[], task: Task): Message[] {
  const questions = new Map<string, Question>();
  const findings = roundsOf(task).flatMap((round) => round.findings.flatMap(accountsOf));
  const titleOf = (id: string) => findings.find((one) => one.id === id)?.title ?? id;
  const messages: Message[] = [];
  let [round, isNewWork] = [0, false];
  /** A round that is retried ends twice, and only its last end tells how it stands. */
  let result: Message | undefined;

  function saidIn({ event }: Entry): Said | undefined {
    switch (event.type) {
      case 'created':
        return byPerson(event.owner, event.turn ? `To ${HOST_TITLES[event.turn.host]}` : 'Goal', event.brief.goal);
      case 'turn-returned':
        return { from: 'harness', who: 'Countersign', label: `Sent ${HOST_TITLES[task.turn!.host]} back`, lines: [] };
      case 'noted':
        return byPerson(event.by, 'Note', event.text);
      case 'asked': {
        const { id, asker, action, kind } = event.question;
        questions.set(id, event.question);
        const label = kind === 'approval' ? 'Asks for approval' : 'Asks';
        const isOurs = asker === 'harness';
        return {
          from: isOurs ? 'harness' : 'agent',
          who: isOurs ? 'Countersign' : capitalise(asker),
          label,
          lines: [action],
        };
      }
      case 'answered': {
        const chosen = questions.get(event.question)?.choices.find(({ choice }) => choice === event.answer.choice);
        return event.by === 'nobody' ? undefined : byPerson(event.by, chosen?.label ?? 'Answer', event.answer.text);
      }
      case 'commented': {
        const { id, by, text, at, finding } = event.comment;
        const place = at ? placeText(at.path, at.line) : finding && `“${titleOf(finding)}”`;
        const isKept = task.comments.some((one) => one.id === id);
        return isKept ? byPerson(by, place ? `Comment on ${place}` : 'Comment', text) : undefined;
      }
      case 'sent-back': {
        const label = event.task === task.id ? 'Sent back' : `Delegated as task ${event.task}`;
        return byPerson(event.by, label, ...event.findings.map(titleOf), event.note);
      }
      case 'stop-requested':
        return byPerson(event.by, 'Stopped it');
      case 'accepted':
      case 'rejected':
      case 'reopened':
      case 'rolled-back':
      case 'rollback-undone': {
        const { verb, qualifier, effects } = decisionView(event, task.kind);
        return byPerson(event.by, verb + qualifier, ...effects);
      }
      default:
        return undefined;
    }
  }

  for (const entry of entries) {
    const { seq, at, event } = entry;
    if (event.type === 'round-started' || event.type === 'taken-over')
      [round, isNewWork, result] = [round + 1, false, undefined];
    if (event.type === 'claimed') isNewWork = true;
    if (event.type === 'round-ended' && result) messages.splice(messages.indexOf(result), 1);
    const said = event.type === 'round-ended' ? resultOf(task, round, isNewWork) : saidIn(entry);
    if (said) messages.push({ seq, at, ...said });
    if (event.type === 'round-ended') result = messages.at(-1);
  }
  return messages;
}
