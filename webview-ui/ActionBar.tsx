import type { TaskAction, TaskView } from '../src/record/panel.ts';
import type { Task } from '../src/record/task.ts';
import { count } from '../src/record/text.ts';
import type { Choice } from './choice.ts';
import { Button } from './controls.tsx';
import { send } from './host.ts';

const QUIET: TaskAction[] = ['openChanges', 'markIncident'];
const NEVER_URGED: TaskAction[] = [...QUIET, 'stop', 'rollback', 'undoRollback', 'reopen'];

export function ActionBar({ view, choice }: { view: TaskView; choice: Choice | undefined }) {
  const { task, actions, needsKey } = view;
  const partly = choice && choice.chosen.size < choice.total;
  if (!actions.length) return null;
  return (
    <footer>
      {needsKey && (
        <Button look="primary" onClick={() => send({ type: 'set-key' })}>
          Set API Key…
        </Button>
      )}
      {actions.map(({ action, label }, index) => {
        if (partly && action === 'accept') return <AcceptChosen key={action} task={task} choice={choice} />;
        const urged = index === 0 && !needsKey && !NEVER_URGED.includes(action);
        return (
          <Button
            key={action}
            look={QUIET.includes(action) ? 'link' : urged ? 'primary' : 'secondary'}
            disabled={(action === 'stop' && task.stopRequested) || (partly && action === 'acceptToBranch')}
            onClick={() => send({ type: 'act', action, tree: task.resultTree })}
          >
            {label}
          </Button>
        );
      })}
    </footer>
  );
}

function AcceptChosen({ task, choice: { chosen, total } }: { task: Task; choice: Choice }) {
  const accept = () => {
    const whole = task.files.filter((file) => file.hunks.every(({ id }) => chosen.has(id)));
    const inWhole = new Set(whole.flatMap((file) => file.hunks.map(({ id }) => id)));
    const hunks = [...chosen].filter((id) => !inWhole.has(id));
    send({ type: 'accept-chosen', tree: task.resultTree!, hunks, files: whole.map(({ path }) => path) });
  };
  return (
    <Button look="primary" disabled={!chosen.size} onClick={accept}>
      Check and Accept {chosen.size} of {count(total, 'Hunk')}
    </Button>
  );
}
