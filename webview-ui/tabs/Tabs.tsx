import { isStanding } from '../../src/record/finding.ts';
import type { TaskView } from '../../src/record/panel.ts';
import type { Choice } from '../choice.ts';
import { moveFocus } from '../controls.tsx';
import { Findings } from '../findings/Findings.tsx';
import { useKept } from '../host.ts';
import { Activity } from './Activity.tsx';
import { Changes } from './Changes.tsx';
import { Checks } from './Checks.tsx';
import { Coverage } from './Coverage.tsx';

export function Tabs({ view, choice }: { view: TaskView; choice: Choice | undefined }) {
  const { task } = view;
  const [kept, select] = useKept('tab');
  const open = task.findings.filter(isStanding).length;
  const tabs = [
    { name: 'Findings', count: open, body: <Findings view={view} /> },
    { name: 'Changes', count: task.files.length, body: <Changes task={task} choice={choice} /> },
    { name: 'Checks', count: 0, body: <Checks task={task} /> },
    { name: 'Coverage', count: 0, body: <Coverage task={task} /> },
    { name: 'Activity', count: 0, body: <Activity task={task} /> },
  ];
  // Until the person picks a tab, the panel follows the task to whatever it has to show.
  const current = kept ?? (open ? 'Findings' : task.files.length ? 'Changes' : 'Activity');
  return (
    <>
      <div role="tablist" onKeyDown={(event) => moveFocus(event, '[role=tab]', ['ArrowLeft', 'ArrowRight'])}>
        {tabs.map(({ name, count }) => (
          <button
            key={name}
            type="button"
            role="tab"
            aria-selected={name === current}
            tabIndex={name === current ? 0 : -1}
            onFocus={() => select(name)}
            onClick={() => select(name)}
          >
            {name} {count > 0 && <span className="count">{count}</span>}
          </button>
        ))}
      </div>
      <div role="tabpanel" aria-label={current}>
        {tabs.find(({ name }) => name === current)?.body}
      </div>
    </>
  );
}
