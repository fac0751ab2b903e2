/** What the person has said and chosen. It belongs to the task, and so outlasts every round. */
import type { Event } from '../../record/event.ts';
import type { Comment, Comparison } from '../../record/follow-up.ts';
import type { TaskRecord } from '../../record/task.ts';
import { carryExclusions } from './exclusions.ts';

export function applyToPerson(task: TaskRecord, event: Event): Partial<TaskRecord> | undefined {
  const told = (text: string) => ({ instructions: [...task.instructions, text] });
  switch (event.type) {
    case 'noted':
      return told(`A note from the person: ${event.text}`);
    case 'answered': {
      const question = task.questions.find(({ id }) => id === event.question);
      const { text } = event.answer;
      const isReply = text && question?.asker === 'implementer' && event.by !== 'nobody';
      return isReply ? told(`The person's answer to "${question.action}": ${text}`) : undefined;
    }
    case 'sent-back': {
      const text = event.text ?? (event.note && `A note from the person: ${event.note}`);
      return {
        comments: task.comments.map((one) => (event.comments.includes(one.id) ? { ...one, sent: true } : one)),
        ...(event.task === task.id && text ? told(text) : {}),
      };
    }
    case 'commented':
      return { comments: [...task.comments, { ...event.comment, round: task.round, sent: false }] };
    case 'comment-withdrawn':
      return { comments: task.comments.filter(({ id }) => id !== event.comment) };
    case 'rounds-compared':
      return { comments: task.comments.map((comment) => followed(comment, task, event.comparison)) };
    case 'hunks-chosen': {
      const kept = task.excludedHunks.filter((id) => !event.included.includes(id));
      return { excludedHunks: [...new Set([...kept, ...event.excluded])] };
    }
    case 'files-viewed': {
      const paths = new Set(event.files.map(({ path }) => path));
      return { viewed: [...task.viewed.filter(({ path }) => !paths.has(path)), ...(event.viewed ? event.files : [])] };
    }
    case 'frozen':
      return carryExclusions(task, event.change);
    default:
      return undefined;
  }
}

/** A comment follows its finding into the new round, and stays on a line of a file that has not changed. */
function followed(comment: Comment, task: TaskRecord, { round, changed, fates }: Comparison): Comment {
  if (comment.at) {
    const stays = comment.round === round && !changed.includes(comment.at.path);
    return stays ? { ...comment, round: task.round } : comment;
  }
  const old = task.earlierRounds.flatMap(({ findings }) => findings).find(({ id }) => id === comment.finding);
  if (!old || task.findings.some(({ id }) => id === old.id)) return comment;
  const now =
    fates.find(({ finding }) => finding === old.id)?.as ??
    task.findings.find(({ fingerprint, rule }) => fingerprint === old.fingerprint && rule === old.rule)?.id;
  return now ? { ...comment, finding: now } : comment;
}
