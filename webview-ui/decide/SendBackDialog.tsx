import { useState } from 'react';
import type { FindingRow } from '../../src/task/panel/replies.ts';
import { Button, Refusal } from '../controls/Button.tsx';
import { Field } from '../controls/Composer.tsx';
import { Dialog } from '../controls/Dialog.tsx';
import { arrowKeys } from '../controls/focus.ts';
import { Paged } from '../controls/Paged.tsx';
import { Words } from '../controls/Prose.tsx';
import { Comment } from '../findings/Discussion.tsx';
import { SeverityMark } from '../findings/SeverityMark.tsx';
import { useLive, useRequest } from '../host.ts';
import { useDraft } from '../kept.ts';
import { useTask } from '../task/shown-task.ts';

interface Ticks {
  chosen: string[];
  choose: (ids: string[]) => void;
}

/** It starts from the findings that are marked to be sent back, or else from those that block. */
export function SendBackDialog({ tree, onClose }: { tree: string; onClose: () => void }) {
  const { kind, groups } = useTask();
  const [note, setNote] = useDraft(`send-back ${tree}`);
  const outbox = useLive({ type: 'outbox' });
  const [ticked, choose] = useState<string[]>();
  const { busy, error, run } = useRequest();
  const chosen = ticked ?? outbox.value?.suggested ?? [];
  const comments = (outbox.value?.comments ?? []).filter(({ finding }) => !finding || chosen.includes(finding));
  const open = groups.find(({ name }) => name === 'open')?.total ?? 0;
  const empty = !chosen.length && !comments.length && !note.trim();
  const confirm = () => {
    if (!empty && !busy)
      void run({ type: 'send-back', tree, findings: chosen, note }).then((done) => done && onClose());
  };
  return (
    <Dialog
      title={kind === 'audit' ? 'Delegate a fix' : 'Send back to the implementer'}
      onClose={onClose}
      field={
        <div className="stack tight">
          <label htmlFor="note">
            <strong>Note</strong> <span className="muted">on anything else that should change</span>
          </label>
          <Field id="note" value={note} onText={setNote} onSend={confirm} />
          <Refusal message={error ?? outbox.error} />
        </div>
      }
      confirm={
        <Button look="primary" busy={busy} disabled={empty} onClick={confirm}>
          {kind === 'audit' ? 'Delegate' : 'Send Back'}
        </Button>
      }
    >
      <p className="muted">
        {kind === 'fix' ? 'The implementer goes on from its work.' : 'This starts a fix on the reviewed code.'} The
        result gets new checks and fresh reviewers.
      </p>
      {open > 0 && (
        <div role="group" aria-label="Findings to send back" onKeyDown={arrowKeys('input', 'column')}>
          <Paged total={open}>{(page) => <Page page={page} chosen={chosen} choose={choose} />}</Paged>
        </div>
      )}
      {comments.map((comment) => (
        <Comment key={comment.id} comment={comment} placed />
      ))}
    </Dialog>
  );
}

function Page({ page, chosen, choose }: Ticks & { page: number }) {
  const toggle = ({ id }: FindingRow) =>
    choose(chosen.includes(id) ? chosen.filter((one) => one !== id) : [...chosen, id]);
  return useLive({ type: 'findings', group: 'open', page }).value?.map((row) => (
    <label key={row.id} className="pick">
      <input type="checkbox" checked={chosen.includes(row.id)} onChange={() => toggle(row)} />
      <SeverityMark severity={row.severity} />
      <span>
        <Words text={row.title} />
      </span>
    </label>
  ));
}
