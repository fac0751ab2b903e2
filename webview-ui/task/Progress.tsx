import { estimateText } from '../../src/record/budget.ts';
import type { Stage } from '../../src/record/event.ts';
import { Composer } from '../controls/Composer.tsx';
import { Icon } from '../controls/Icon.tsx';
import { Prose } from '../controls/Prose.tsx';
import { BudgetMeters, Lanes } from './Lanes.tsx';
import { offers, useTask } from './shown-task.ts';

const STAGES: [Stage, string][] = [
  ['preparing', 'Snapshot'],
  ['implementing', 'Implement'],
  ['checking', 'Check'],
  ['reviewing', 'Review'],
];

export function Progress() {
  const task = useTask();
  const implementing = task.kind === 'fix' && ['start', 'redo', 'resume', 'send-back'].includes(task.origin);
  const stages = STAGES.filter(([stage]) => implementing || stage !== 'implementing');
  const at = stages.findIndex(([stage]) => stage === task.state);
  const working = task.lanes.filter(({ exit }) => exit === null);
  if (at < 0 && !working.length) return null;
  return (
    <section className="progress" aria-label="Progress">
      {at >= 0 && (
        <ol className="stages">
          {stages.map(([stage, label], index) => (
            <li key={stage} aria-current={index === at ? 'step' : undefined}>
              {index < at ? (
                <Icon name="pass-filled" tone="good" label="Done" />
              ) : (
                <Icon name={index === at ? 'loading~spin' : 'circle-large'} />
              )}
              {label}
            </li>
          ))}
        </ol>
      )}
      <Prose text={task.step} muted />
      {task.state === 'reviewing' && task.estimate && !task.replay && (
        <p className="muted">{estimateText(task.estimate)}</p>
      )}
      <Lanes lanes={working} />
      <BudgetMeters />
      {offers(task, 'sendNote') && task.state !== 'waiting' && (
        <Composer
          draft="note"
          label="Note to the implementer"
          ways={[{ label: 'Send Note', request: (text) => ({ type: 'note', text }) }]}
        />
      )}
    </section>
  );
}
