import type { Tone } from '../../src/task/views/task.ts';
import type { LensRow, PanelReplies } from '../../src/task/panel/replies.ts';
import { count } from '../../src/record/text.ts';
import { Badge } from '../controls/Badge.tsx';
import { Banner } from '../controls/Banner.tsx';
import { RequestButton } from '../controls/Button.tsx';
import { Composer } from '../controls/Composer.tsx';
import { Fold } from '../controls/Fold.tsx';
import { Icon } from '../controls/Icon.tsx';
import { Prose, Sentences, Words } from '../controls/Prose.tsx';
import { EvidenceCard } from '../evidence/EvidenceCard.tsx';
import { offers, useTask } from '../task/shown-task.ts';

const STATUSES: Record<LensRow['status'], { name: string; tone: Tone; label: string }> = {
  running: { name: 'loading~spin', tone: 'neutral', label: 'Running' },
  done: { name: 'pass', tone: 'good', label: 'Done' },
  incomplete: { name: 'warning', tone: 'warning', label: 'Incomplete' },
  skipped: { name: 'circle-slash', tone: 'neutral', label: 'Skipped' },
};

/** What the person can mend: a lens that failed, and what a lens asked for. */
export function Gaps({ rows }: { rows: LensRow[] }) {
  const task = useTask();
  const failed = rows.filter(({ status }) => status === 'incomplete');
  const requests = rows.flatMap((row) => row.requests);
  if (!failed.length && !requests.length) return null;
  return (
    <div className="stack">
      {failed.map(({ id, reason }) => (
        <Banner key={id} tone="warning" icon="warning" title={`The ${id} lens did not finish`}>
          <Prose text={reason ?? ''} />
          {task.retriable.includes(id) && (
            <p>
              <RequestButton icon="refresh" request={{ type: 'retry-lens', lens: id }}>
                Retry {id}
              </RequestButton>
            </p>
          )}
        </Banner>
      ))}
      {requests.map(({ id, lens, kind, text, attached }) => (
        <Banner
          key={id}
          tone={attached.length ? 'neutral' : 'warning'}
          icon={attached.length ? 'attach' : 'question'}
          title={`The ${lens} lens asked for ${kind === 'evidence' ? 'evidence' : 'a smaller diff'}`}
        >
          <Prose text={text} />
          {attached.map((evidence) => (
            <EvidenceCard key={evidence.id} evidence={evidence} />
          ))}
          {task.allowed.includes('attest') && (
            <Composer
              draft={`attest ${id}`}
              label="A note. Like a log that you attach, it is recorded as your word."
              ways={[{ label: 'Add Note', request: (words) => ({ type: 'attest', request: id, text: words }) }]}
            />
          )}
          {offers(task, 'attachLog') && (
            <p className="row">
              <RequestButton icon="attach" request={{ type: 'attach-log', request: id }}>
                Attach a Log…
              </RequestButton>
              {attached.length > 0 && (
                <RequestButton icon="refresh" request={{ type: 'retry-lens', lens }}>
                  Have the Lens Read It
                </RequestButton>
              )}
            </p>
          )}
        </Banner>
      ))}
    </div>
  );
}

/** Why each lens was chosen, and what it did. */
export function Lenses({ rows, overlap }: PanelReplies['lenses']) {
  const ran = rows
    .filter(({ status }) => status !== 'skipped')
    .toSorted((a, b) => Number(b.usesModel) - Number(a.usesModel));
  const skipped = rows.filter(({ status }) => status === 'skipped');
  return (
    <section className="stack">
      <h2>Lenses</h2>
      <Prose text={overlap.join(' ')} muted />
      <List rows={ran} />
      {skipped.length > 0 && (
        <Fold title={`${skipped.length} skipped`} open={skipped.some(({ required }) => required)}>
          <List rows={skipped} />
        </Fold>
      )}
    </section>
  );
}

function List({ rows }: { rows: LensRow[] }) {
  return (
    <ul className="checklist wide">
      {rows.map(({ id, usesModel, required, why, status, reason, remark, inspected, opened, gaps }) => (
        <li key={id}>
          <Icon {...STATUSES[status]} />
          <span>
            <strong>{id}</strong> {usesModel && <Badge>Model</Badge>} {required && <Badge>Required</Badge>}
          </span>
          <div>
            <p>
              <Words text={status === 'skipped' ? (reason ?? why) : why} />{' '}
              {inspected > 0 && <span className="muted">Inspected {count(inspected, 'file')}.</span>}
            </p>
            {opened.length > 0 && <Prose muted text={`Opened ${opened.join(', ')}.`} />}
            <Sentences items={gaps.map((gap) => `Did not read ${gap}`)} />
            {remark && <Prose muted text={`It says that it did not inspect: ${remark}`} />}
          </div>
        </li>
      ))}
    </ul>
  );
}
