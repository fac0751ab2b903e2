import { estimateText } from '../../src/record/budget.ts';
import type { TaskSummary } from '../../src/task/panel/replies.ts';
import { Composer } from '../controls/Composer.tsx';
import { Icon } from '../controls/Icon.tsx';
import { Prose } from '../controls/Prose.tsx';
import { BudgetMeters, Lanes } from './Lanes.tsx';
import { offers, useTask } from './shown-task.ts';

const STAGES = { preparing: 'Snapshot', implementing: 'Implement', checking: 'Check', reviewing: 'Review' };
const AUDIT_STAGES = { map: 'Map', plan: 'Plan', read: 'Read', challenge: 'Challenge' };

function stagesOf({ kind, origin, audit, modelFree }: TaskSummary): [stage: string, label: string][] {
  if (audit) return Object.entries(AUDIT_STAGES).slice(0, modelFree ? 1 : undefined);
  const implementing = kind === 'fix' && ['start', 'redo', 'resume', 'send-back'].includes(origin);
  return Object.entries(STAGES).filter(([stage]) => implementing || stage !== 'implementing');
}

export function Progress() {
  const task = useTask();
  const { audit, state } = task;
  const stages = stagesOf(task);
  const at = stages.findIndex(([stage]) => stage === (audit && state !== 'waiting' ? audit.stage : state));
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
              {stage === 'read' && index === at && `, ${audit?.work.done} of ${audit?.work.total} parts done`}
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
