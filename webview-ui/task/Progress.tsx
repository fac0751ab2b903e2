import { estimateText } from '../../src/record/budget.ts';
import type { TaskSummary } from '../../src/task/panel/replies.ts';
import { capitalise } from '../../src/task/views/text.ts';
import { Fold } from '../controls/Fold.tsx';
import { Icon } from '../controls/Icon.tsx';
import { literal } from '../format.ts';
import { BudgetMeters, Lanes } from './Lanes.tsx';
import { useTask } from './shown-task.ts';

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
  const lead = working.find(({ role }) => role === 'implementer') ?? working.at(-1);
  const doing = lead ? `${capitalise(lead.id)}: ${lead.step}` : task.step || 'Working';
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
      <p className="clipped" title={literal(doing)}>
        {literal(doing)}
      </p>
      {task.lanes.length > 0 && (
        <Fold title="Agents and budget">
          {task.state === 'reviewing' && task.estimate && !task.replay && (
            <p className="muted">{estimateText(task.estimate)}</p>
          )}
          <Lanes lanes={working} />
          <BudgetMeters />
        </Fold>
      )}
    </section>
  );
}
