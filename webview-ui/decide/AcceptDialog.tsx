import { useRef, useState } from 'react';
import type { SummaryItem } from '../../src/task/panel/replies.ts';
import { Button, Refusal } from '../controls/Button.tsx';
import { Field } from '../controls/Composer.tsx';
import { Dialog } from '../controls/Dialog.tsx';
import { Pending } from '../controls/Empty.tsx';
import { Icon, ToneIcon } from '../controls/Icon.tsx';
import { Sentences, Words } from '../controls/Prose.tsx';
import { send, useLive, useQuery } from '../host.ts';
import { useDraft } from '../kept.ts';
import { Reasons } from '../task/Outcome.tsx';
import { useTask } from '../task/shown-task.ts';
import { ACCEPT_VERBS } from '../../src/task/views/task.ts';

/** The checklist. It takes a reason whenever the verdict is not clear. */
export function AcceptDialog({ tree, toBranch, onClose }: { tree: string; toBranch: boolean; onClose: () => void }) {
  const { kind, verdict, cautions } = useTask();
  const [reason, setReason] = useDraft(`override ${tree}`);
  const [missed, setMissed] = useState(false);
  const field = useRef<HTMLTextAreaElement>(null);
  const checklist = useLive({ type: 'checklist' });
  const verb = ACCEPT_VERBS[kind];
  const clear = verdict === 'clear';
  const lacking = !clear && !reason.trim();
  const confirm = () => {
    if (!checklist.value) return;
    setMissed(lacking);
    if (lacking) return field.current?.focus();
    send({ type: 'accept', tree, override: clear ? '' : reason.trim(), toBranch });
    onClose();
  };
  return (
    <Dialog
      title={`${verb} this ${kind === 'audit' ? kind : 'change'}${toBranch ? ' to a new branch' : ''}?`}
      onClose={onClose}
      field={
        !clear && (
          <div className="stack tight">
            <label htmlFor="reason">
              <strong>Reason</strong>{' '}
              <span className="muted">for going against the verdict. It goes in the record.</span>
            </label>
            <Field
              id="reason"
              ref={field}
              required
              aria-invalid={missed && lacking}
              value={reason}
              onText={setReason}
              onSend={confirm}
            />
            <Refusal message={missed && lacking ? `The verdict is ${verdict}, so it takes a reason.` : undefined} />
          </div>
        )
      }
      confirm={
        <Button look="primary" disabled={!checklist.value} onClick={confirm}>
          {clear ? verb : `${verb} Anyway`}
        </Button>
      }
    >
      <Reasons />
      <Sentences items={cautions} />
      {checklist.value ? (
        <ul className="checklist" aria-label="Checklist">
          {checklist.value.map((fact) => (
            <Item key={fact.label} fact={fact} />
          ))}
          {kind === 'fix' && !toBranch ? <Readiness /> : <Item fact={unwritten(toBranch)} />}
        </ul>
      ) : (
        <Pending error={checklist.error} />
      )}
    </Dialog>
  );
}

function unwritten(toBranch: boolean): SummaryItem {
  const detail = toBranch
    ? 'The change becomes a commit on a branch that you name next.'
    : 'This only records your decision.';
  return { label: 'Rollback', headline: 'Your files stay as they are', tone: 'good', details: [detail] };
}

function Readiness() {
  const { value, error } = useQuery({ type: 'readiness' });
  if (value) return <Item fact={value} />;
  if (error) return <Item fact={{ label: 'Rollback', headline: 'Not known', tone: 'warning', details: [error] }} />;
  return (
    <Item busy fact={{ label: 'Rollback', headline: 'Comparing with your checkout…', tone: 'neutral', details: [] }} />
  );
}

function Item({ fact: { label, headline, tone, details }, busy }: { fact: SummaryItem; busy?: boolean }) {
  return (
    <li aria-busy={busy}>
      {busy ? <Icon name="loading~spin" /> : <ToneIcon tone={tone} />}
      <span className="muted">{label}</span>
      <div>
        <strong>{headline}</strong>
        {details.length > 1 ? (
          <Sentences items={details} muted />
        ) : (
          <span className="muted">
            <Words text={details.map((text) => ` · ${text}`).join('')} />
          </span>
        )}
      </div>
    </li>
  );
}
