import { formatUsd } from '../src/record/budget.ts';
import type { Proof } from '../src/record/check.ts';
import type { RoundOrigin } from '../src/record/event.ts';
import { isStanding } from '../src/record/finding.ts';
import type { TaskView, Tone } from '../src/record/panel.ts';
import { isRunning, type Task } from '../src/record/task.ts';
import { count } from '../src/record/text.ts';
import { Badge, Icon } from './controls.tsx';
import { duration } from './format.ts';

const PROOFS: Record<Proof, { label: string; icon: string; tone: Tone }> = {
  proven: { label: 'Proven', icon: 'verified', tone: 'good' },
  passing: { label: 'Passing, not proven', icon: 'pass', tone: 'neutral' },
  failing: { label: 'Failing', icon: 'error', tone: 'bad' },
  none: { label: 'No proof', icon: 'circle-slash', tone: 'warning' },
};

const ORIGINS: Record<RoundOrigin, string> = {
  start: 'the first attempt',
  redo: "redone on today's tree",
  resume: 'resumed',
  'send-back': 'after sending back',
  'taken-over': 'taken over from a review',
  'test-added': "with the challenger's test",
  recheck: 'checked again',
  subset: 'chosen hunks only',
  merged: "merged with today's tree",
};

export function Header({ view: { task, title, status } }: { view: TaskView }) {
  const usedModel = task.agents.some(({ model }) => model !== null);
  const facts = [
    usedModel && !task.replay && `${formatUsd(task.cost.usd)} of ${formatUsd(task.budget.usd)}`,
    duration(task.seconds),
    task.sandbox?.sandboxed && 'Sandboxed',
    task.round > 1 && `Round ${task.round}, ${ORIGINS[task.origin]}`,
    `Task ${task.id}`,
  ];
  return (
    <header>
      <h1 title={task.brief.goal}>{title}</h1>
      <div className="row">
        <span role="status" className={`status ${status.tone}`}>
          <Icon name={status.icon} tone={status.tone} />
          {status.label}
        </span>
        {task.replay && (
          <Badge title="The model's turns are scripted. The sandbox, the checks and the evidence are live.">
            Replay
          </Badge>
        )}
        {task.brief.noModel && <Badge title="No model read this change. Only the rules ran.">Model-free</Badge>}
        {task.sandbox?.sandboxed === false && <Badge tone="warning">Not sandboxed</Badge>}
        {task.incident && <Badge tone="bad">Incident</Badge>}
        <span className="muted">{facts.filter(Boolean).join(' · ')}</span>
      </div>
      {task.files.length > 0 && <Answer task={task} />}
    </header>
  );
}

/** What the checks proved, and what else a person asks first about a change. */
function Answer({ task }: { task: Task }) {
  const proof = task.proof && PROOFS[task.proof];
  const standing = task.findings.filter(isStanding);
  const raised = (lens: string) => standing.some(({ lenses }) => lenses.includes(lens));
  const scoped = task.brief.scope.length > 0 && task.lenses.some((one) => one.id === 'scope' && one.status === 'done');
  const cards = task.evidence.filter(({ kind, round }) => kind === 'dependency' && round === task.round);
  const facts = [
    task.report?.summary,
    `${count(task.files.length, 'file')} changed`,
    scoped && !raised('scope') && 'in scope',
    raised('test-integrity') && 'tests altered',
    cards.length > 0 && count(cards.length, 'dependency change'),
    !isRunning(task) && count(standing.length, 'open finding'),
  ];
  return (
    <p className="answer">
      {proof && (
        <strong>
          <Icon name={proof.icon} tone={proof.tone} /> {proof.label}:{' '}
        </strong>
      )}
      {facts.filter(Boolean).join(' · ')} {task.report?.partial && <Badge tone="warning">Partial run</Badge>}
    </p>
  );
}
