import type { TaskView } from '../src/record/panel.ts';
import { displayPath } from '../src/record/path.ts';
import type { Decision, Task } from '../src/record/task.ts';
import { count, nameSome } from '../src/record/text.ts';
import { Claim } from './Claim.tsx';
import { Banner, Sentences } from './controls.tsx';

/** How a task that is not running stands, and what that means for the checkout. */
export function Outcome({ view: { task } }: { view: TaskView }) {
  const decision = task.decisions.at(-1);
  if (decision && ['accepted', 'rejected', 'rolled-back'].includes(task.state)) {
    return <Decided task={task} decision={decision} />;
  }
  if (task.state === 'interrupted') {
    return (
      <Banner tone="warning" icon="debug-disconnect" title="The window or process that ran this task closed.">
        <p>Your checkout is untouched{task.kind === 'fix' && ', and the work so far is kept'}.</p>
      </Banner>
    );
  }
  if (task.state === 'failed') {
    return (
      <Banner tone="bad" icon="error" title="The task ended before it had a change to show.">
        <p className="prose">{task.problem?.message}</p>
        <p className="muted">Your checkout is untouched.</p>
      </Banner>
    );
  }
  if (task.state === 'no-change') return <NoChange task={task} />;
  const reasons = [...new Set([...(task.problem ? [task.problem.message] : []), ...task.reasons])];
  if (!reasons.length) return null;
  const blocked = task.verdict === 'blocked';
  return (
    <Banner tone={blocked ? 'bad' : 'warning'} icon={blocked ? 'error' : 'warning'} title="Why this is not clear">
      <Sentences items={reasons} />
    </Banner>
  );
}

function NoChange({ task }: { task: Task }) {
  if (task.kind !== 'fix') {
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
      <Claim claim={task.claim} />
    </>
  );
}

function Decided({ task, decision }: { task: Task; decision: Decision }) {
  const written = 'written' in decision ? decision.written : null;
  const verbs: Record<Decision['type'], string> = {
    accepted: task.kind === 'fix' ? 'Accepted' : 'Approved',
    rejected: task.kind === 'fix' ? 'Rejected' : 'Changes requested',
    reopened: 'Reopened',
    'rolled-back': 'Rolled back',
    'rollback-undone': 'Rollback undone',
  };
  const branch = decision.type === 'accepted' && decision.branch;
  const when = new Date(decision.at).toLocaleString(undefined, { dateStyle: 'medium', timeStyle: 'short' });
  return (
    <Banner tone="neutral" icon="history" title={`${verbs[decision.type]} by ${decision.by}`}>
      <p>
        {when} · {branch && `Committed as ${branch.commit.slice(0, 8)} on the branch ${branch.name}. `}
        {written ? `${count(written.paths.length, 'file')} written to your checkout.` : 'Your checkout is untouched.'}
        {written?.merged.length ? (
          <strong> Merged with your own edits: {nameSome(written.merged.map(displayPath))}.</strong>
        ) : null}
      </p>
      {decision.type === 'accepted' && decision.override && (
        <p className="prose">
          The verdict was {task.verdict}. Reason for overriding it: {decision.override}
        </p>
      )}
      {decision.type === 'rejected' && decision.reason && <p className="prose">Reason: {decision.reason}</p>}
    </Banner>
  );
}
