import { formatUsd } from '../src/record/budget.ts';
import type { Stage } from '../src/record/event.ts';
import type { AgentLane, Task } from '../src/record/task.ts';
import { count } from '../src/record/text.ts';
import { Icon } from './controls.tsx';

const STAGES: [Stage, string][] = [
  ['preparing', 'Snapshot'],
  ['implementing', 'Implement'],
  ['checking', 'Check'],
  ['reviewing', 'Review'],
];

export function Progress({ task }: { task: Task }) {
  const implementing = task.kind === 'fix' && ['start', 'redo', 'resume'].includes(task.origin);
  const stages = STAGES.filter(([stage]) => implementing || stage !== 'implementing');
  const at = stages.findIndex(([stage]) => stage === task.state);
  return (
    <section className="progress" aria-label="Progress">
      {at >= 0 && (
        <ol className="stages">
          {stages.map(([stage, label], index) => (
            <li key={stage} aria-current={index === at ? 'step' : undefined}>
              <Icon name={index < at ? 'pass-filled' : index === at ? 'loading~spin' : 'circle-large'} />
              {label}
            </li>
          ))}
        </ol>
      )}
      {task.step && <p className="muted">{task.step}</p>}
      <Lanes task={task} lanes={task.agents.filter(({ exit }) => exit === null)} />
    </section>
  );
}

export function Lanes({ task, lanes }: { task: Task; lanes: AgentLane[] }) {
  return lanes.map(({ id, model, exit, step, cost }) => (
    <div className="lane" key={id}>
      <Icon
        name={exit === null ? 'robot' : exit === 'finished' ? 'check' : 'warning'}
        tone={exit && exit !== 'finished' ? 'warning' : undefined}
      />
      <strong>{id}</strong>
      <span className="lane-step" title={step}>
        {exit === 'finished' ? 'Finished' : step}
      </span>
      <span className="muted">
        {model === null ? 'outside command' : `${model} · ${count(cost.toolCalls, 'tool call')}`}
        {model !== null && !task.replay && ` · ${formatUsd(cost.usd)}`}
      </span>
    </div>
  ));
}
