import { Fragment, type ReactNode } from 'react';
import { accountsOf } from '../../src/record/finding.ts';
import type { Comment as Written } from '../../src/record/follow-up.ts';
import { dotted, nameOf } from '../../src/task/views/text.ts';
import type { Tone } from '../../src/task/views/task.ts';
import type { FindingAction } from '../../src/task/finding-actions.ts';
import type { FindingReply } from '../../src/task/panel/replies.ts';
import { Location, RequestButton } from '../controls/Button.tsx';
import { Composer } from '../controls/Composer.tsx';
import { Icon } from '../controls/Icon.tsx';
import { LinkedProse } from '../controls/LinkedProse.tsx';
import { Prose, Sentences } from '../controls/Prose.tsx';
import { CitedEvidence } from '../evidence/EvidenceCard.tsx';
import { useTask } from '../task/shown-task.ts';

/** Somebody's words, under their name. Evidence is never inside one. */
export function Voice(props: { icon: string; tone?: Tone; name: string; facts?: ReactNode; children: ReactNode }) {
  return (
    <div className="voice">
      <Icon name={props.icon} tone={props.tone} />
      <div>
        <p>
          <strong>{props.name}</strong> <span className="muted">{props.facts}</span>
        </p>
        {props.children}
      </div>
    </div>
  );
}

export function Comment({ comment, placed }: { comment: Written; placed?: boolean }) {
  const { id, by, text, sent, at, finding, round } = comment;
  const task = useTask();
  const withdrawable = task.allowed.includes('comment') && !sent;
  const delivery = sent ? 'sent back' : !task.bundle && 'goes with the next send-back';
  const facts = (
    <>
      {placed && at && <Location round={round} {...at} />}{' '}
      {dotted(placed && finding && `on finding ${finding}`, delivery)}{' '}
      {withdrawable && (
        <RequestButton look="link" request={{ type: 'withdraw-comment', comment: id }}>
          Delete
        </RequestButton>
      )}
    </>
  );
  return (
    <Voice icon="comment" name={nameOf(by)} facts={facts}>
      <Prose text={text} />
    </Voice>
  );
}

/** The person's questions to the lens and its answers, and their comments for the implementer. */
export function Discussion({ finding, evidence, comments, actions }: FindingReply & { actions: FindingAction[] }) {
  const { id, exchanges } = finding;
  const lens = accountsOf(finding).find(({ model }) => model)?.lens;
  const askable = actions.includes('ask');
  const purpose = useTask().bundle ? 'Comment for the record' : 'Comment for the implementer';
  const comment = {
    label: 'Comment',
    request: (text: string) => ({ type: 'comment', place: { finding: id }, text }) as const,
  };
  const ask = { label: 'Ask the Lens', request: (text: string) => ({ type: 'ask-lens', finding: id, text }) as const };
  return (
    <>
      {exchanges.map(({ by, question, answer, citations, unverified }, index) => (
        <Fragment key={index}>
          <Voice icon="question" name={nameOf(by)} facts="asked">
            <Prose text={question} />
          </Voice>
          <Voice icon="eye" name={lens ?? finding.lens} facts="answered">
            <LinkedProse text={answer} round={finding.round} />
            <Sentences items={unverified.map((cause) => `A citation could not be verified: ${cause}`)} muted />
          </Voice>
          <CitedEvidence citations={citations} evidence={evidence} />
        </Fragment>
      ))}
      {comments.map((one) => (
        <Comment key={one.id} comment={one} />
      ))}
      {actions.includes('comment') && (
        <Composer
          draft={`finding ${id}`}
          label={askable ? `${purpose}, or ask the lens` : purpose}
          ways={askable ? [comment, ask] : [comment]}
        />
      )}
    </>
  );
}
