import { formatUsd } from '../../src/record/budget.ts';
import type { TaskSummary } from '../../src/task/panel/replies.ts';
import { dotted } from '../../src/task/views/text.ts';
import { count } from '../../src/record/text.ts';
import { Icon } from '../controls/Icon.tsx';
import { compact, grouped, literal } from '../format.ts';
import { useTask } from './shown-task.ts';

/** A line for each agent: what it is doing or why it ended, and what it has used. */
export function Lanes({ lanes }: { lanes: TaskSummary['lanes'] }) {
  const { replay } = useTask();
  if (!lanes.length) return null;
  return (
    <ul className="lanes" aria-label="Agents">
      {lanes.map(({ id, model, exit, step, cost }) => (
        <li key={id}>
          <span className="lane-name">
            {exit === null && <Icon name="robot" label="Working" />}
            {exit === 'finished' && <Icon name="check" tone="good" />}
            {exit !== null && exit !== 'finished' && <Icon name="warning" tone="warning" label="Did not finish" />}{' '}
            <strong>{id}</strong>
          </span>
          <span className={exit ? 'lane-step' : 'lane-step clipped'} title={literal(step)}>
            {exit === 'finished' ? 'Finished' : literal(step)}
          </span>
          <span className="muted lane-cost">
            {model === null
              ? 'outside command'
              : dotted(
                  model,
                  count(cost.toolCalls, 'tool call'),
                  !replay && (cost.usd === null ? `${compact(cost.tokens)} tokens` : formatUsd(cost.usd)),
                )}
          </span>
        </li>
      ))}
    </ul>
  );
}

/** What all the agents have used of the budget that they share. */
export function BudgetMeters() {
  const { cost, budget, lanes, replay } = useTask();
  if (!lanes.some(({ model }) => model !== null)) return null;
  const meters = [
    { name: 'Cost', used: replay ? null : cost.usd, limit: budget.usd, text: formatUsd },
    { name: 'Tokens', used: replay ? null : cost.tokens, limit: budget.tokens, text: compact },
    { name: 'Tool calls', used: cost.toolCalls, limit: budget.toolCalls, text: grouped },
    { name: 'Commands', used: cost.commands, limit: budget.commands, text: grouped },
  ];
  return (
    <div className="meters">
      {meters.map(
        ({ name, used, limit, text }) =>
          used !== null && (
            <label key={name}>
              <span>
                <span className="muted">{name}</span> {text(used)} of {text(limit)}
              </span>
              <progress className={used >= 0.8 * limit ? 'warning' : undefined} value={used} max={limit || 1} />
            </label>
          ),
      )}
    </div>
  );
}
