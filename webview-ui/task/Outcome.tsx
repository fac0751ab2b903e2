import { useState } from 'react';
import { Banner } from '../controls/Banner.tsx';
import { FoldButton } from '../controls/Fold.tsx';
import { Prose, Sentences, Words } from '../controls/Prose.tsx';
import { moment } from '../format.ts';
import { Claim } from './Claim.tsx';
import { Remedies } from './Remedies.tsx';
import { useTask } from './shown-task.ts';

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
        <p>Your checkout is untouched{task.kind !== 'review' && ', and the work so far is kept'}.</p>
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
  return state === 'no-change' ? <NoChange /> : <Verdict />;
}

/** Why the verdict is not clear, if it is not. Many reasons run together until unfolded, to leave room for evidence. */
export function Verdict({ unfolded = false }: { unfolded?: boolean }) {
  const { verdict, reasons } = useTask();
  const [open, setOpen] = useState(unfolded && reasons.length > 1);
  if (!reasons.length) return null;
  const blocked = verdict === 'blocked';
  const title = (
    <span className="verdict">
      <span className={reasons.length > 1 ? 'clamped' : undefined}>
        Why it is {verdict}: <span className="plain">{!open && <Words text={reasons.join(' ')} />}</span>
      </span>
      {reasons.length > 1 && (
        <FoldButton open={open} onToggle={() => setOpen(!open)}>
          {reasons.length} reasons
        </FoldButton>
      )}
    </span>
  );
  return (
    <Banner tone={blocked ? 'bad' : 'warning'} icon={blocked ? 'circle-slash' : 'warning'} title={title}>
      {open && <Sentences items={reasons} />}
      {!unfolded && <Remedies />}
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
    <>
      <Banner tone="neutral" icon="info" title="The agent changed nothing.">
        <p>Activity shows what it tried. Try again, or delegate a fix with a more specific goal.</p>
      </Banner>
      <Claim />
    </>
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
      <Sentences items={decisions} />
    </Banner>
  );
}
