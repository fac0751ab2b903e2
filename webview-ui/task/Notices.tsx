import { capitalise } from '../../src/task/views/text.ts';
import { Banner, Remark } from '../controls/Banner.tsx';
import { Button } from '../controls/Button.tsx';
import { Fold } from '../controls/Fold.tsx';
import { Prose, Sentences } from '../controls/Prose.tsx';
import { send } from '../host.ts';
import { useTask } from './shown-task.ts';

/** All that qualifies the result, whatever state the task is in. */
export function Notices() {
  const task = useTask();
  return (
    <>
      {task.guide && (
        <Remark icon="mortar-board">
          <p>{task.guide}</p>
        </Remark>
      )}
      {task.readOnly && (
        <Banner tone="neutral" icon="workspace-untrusted" title="Restricted Mode">
          <p>You can read this task. Trust the folder to run or decide anything.</p>
        </Banner>
      )}
      {task.cautions.map((text) => (
        <Remark key={text} icon="warning">
          <Prose text={text} />
        </Remark>
      ))}
      {task.incident && (
        <Banner tone="bad" icon="report" title={`Marked as an incident by ${task.incident.by}`}>
          <Prose text={task.incident.reason} />
        </Banner>
      )}
      {task.sandbox?.sandboxed === false && (
        <Banner tone="warning" icon="unlock" title="Not sandboxed: commands run with your own permissions.">
          <Prose text={task.sandbox.reason ?? ''} />
        </Banner>
      )}
      {task.effects.length > 0 && (
        <Banner tone="warning" icon="plug" title="Restoring files cannot undo these effects">
          <Sentences items={task.effects.map(capitalise)} />
        </Banner>
      )}
      {task.parent && task.kind === 'fix' && (
        <Remark icon="link">
          <p>
            This fix answers the findings of <TaskLink id={task.parent.task} />.
          </p>
        </Remark>
      )}
      {task.parent && task.kind !== 'fix' && (
        <Remark icon="link">
          <p>
            This reruns the checks of the bundle in <TaskLink id={task.parent.task} />.
          </p>
        </Remark>
      )}
      {task.followUps.map((id) => (
        <Remark key={id} icon="link">
          <p>
            Findings were sent back as <TaskLink id={id} />.
          </p>
        </Remark>
      ))}
      {task.cleanedUp && (
        <Remark icon="trash">Clean-up has freed this change. Its findings and evidence are kept.</Remark>
      )}
      {task.notices.map((notice) => (
        <Remark key={notice}>
          <Prose text={notice} />
        </Remark>
      ))}
      {task.leftOut.length > 0 && (
        <Fold title="Some files are left out of this review">
          <Sentences items={task.leftOut} />
        </Fold>
      )}
    </>
  );
}

function TaskLink({ id }: { id: string }) {
  return (
    <Button look="link" onClick={() => send({ type: 'open-task', id })}>
      task {id}
    </Button>
  );
}
