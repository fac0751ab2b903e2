import { useState } from 'react';
import { Banner } from '../controls/Banner.tsx';
import { FoldButton } from '../controls/Fold.tsx';
import { Prose, Sentences } from '../controls/Prose.tsx';
import { moment } from '../format.ts';
import { Remedies } from './Remedies.tsx';
import { useTask } from './shown-task.ts';
import { count } from '../../src/record/text.ts';

const DECIDED_ICONS: Record<string, string> = { accepted: 'check', rejected: 'close', 'rolled-back': 'discard' };

/** How a task that is not running stands, and what that means for the checkout. */
export function Outcome() {
  const task = useTask();
  const { state, decided, problem } = task;
  if (decided) {
    const title = (
      <>
        {decided.title} <span className="muted plain">{moment(decided.at)}</span>
      </>
    );
    return (
      <Banner tone={state === 'accepted' ? 'good' : 'neutral'} icon={DECIDED_ICONS[state]!} title={title}>
        {decided.details.map((text) => (
          <Prose key={text} text={text} />
        ))}
      </Banner>
    );
  }
  if (state === 'interrupted') {
    return (
      <Banner tone="warning" icon="debug-disconnect" title="The window or process that ran this task closed.">
        {task.kind === 'turn' ? (
          <p>The turn's change is in your checkout, and was not fully checked.</p>
        ) : (
          <p>Your checkout is untouched{task.kind !== 'review' && ', and the work so far is kept'}.</p>
        )}
      </Banner>
    );
  }
  if (state === 'failed') {
    const look = task.stopRequested
      ? ({ tone: 'neutral', icon: 'debug-stop' } as const)
      : ({ tone: 'bad', icon: 'error' } as const);
    return (
      <Banner {...look} title="The task ended before it had a change to show.">
        <Prose text={problem?.message ?? ''} />
        <p className="muted">Your checkout is untouched.</p>
      </Banner>
    );
  }
  if (task.bundle) return null;
  return state === 'no-change' ? <NoChange /> : <Answer />;
}

const LOOKS = { clear: 'pass', blocked: 'circle-slash', incomplete: 'warning' };
const REASONS_SHOWN = 3;

/** Can I take it, why not, and what next. */
function Answer() {
  const { answer, verdict, status, stale, reasons } = useTask();
  const [open, setOpen] = useState(false);
  if (!answer) return null;
  const more = reasons.length - REASONS_SHOWN;
  return (
    <section className="verdict" aria-label="Verdict">
      <Banner tone={stale ? 'warning' : status.tone} icon={stale ? 'history' : LOOKS[verdict!]} title={answer.headline}>
        {stale && reasons.length > 0 && <p>When they were checked:</p>}
        <Sentences items={open ? reasons : reasons.slice(0, REASONS_SHOWN)} />
        {more > 0 && (
          <FoldButton open={open} onToggle={() => setOpen(!open)}>
            {count(more, 'more reason')}
          </FoldButton>
        )}
        <Prose text={answer.progress ?? ''} />
        <Proof />
        <p>
          <strong>Next:</strong> {answer.next}
        </p>
        <Remedies />
      </Banner>
    </section>
  );
}

function Proof() {
  const proof = useTask().facts.find(({ label }) => label === 'Checks');
  return proof && <Prose text={`Checks: ${proof.headline}. ${proof.details.join(' ')}`} muted />;
}

/** Why the verdict is not clear, if it is not. */
export function Reasons() {
  const { verdict, reasons, status } = useTask();
  if (!reasons.length) return null;
  return (
    <Banner tone={status.tone} icon={LOOKS[verdict!]} title={`Why it is ${verdict}`}>
      <Sentences items={reasons} />
    </Banner>
  );
}

function NoChange() {
  if (useTask().kind !== 'fix') {
    return (
      <Banner tone="neutral" icon="info" title="There are no changes to review.">
        <p>Edit and save a file, then review again.</p>
      </Banner>
    );
  }
  return (
    <Banner tone="neutral" icon="info" title="The agent changed nothing.">
      <p>Activity shows what it tried. Tell it more below, or try again.</p>
    </Banner>
  );
}

/** It stands in for the verdict's reasons, since no verdict was earned on this machine. */
export function MadeElsewhere() {
  const { bundle } = useTask();
  if (!bundle) return null;
  const { exportedBy, exportedAt, verdict, reasons, decisions = [] } = bundle;
  return (
    <Banner tone="warning" icon="package" title="Made elsewhere. Nothing has run here.">
      <Prose
        text={`Exported by ${exportedBy} on ${moment(exportedAt)}. There it was ${verdict}. ${reasons.join(' ')}`}
      />
      <Proof />
      <Sentences items={decisions} />
    </Banner>
  );
}
