import { Banner, Remark } from '../controls/Banner.tsx';
import { RequestButton } from '../controls/Button.tsx';
import { Fold } from '../controls/Fold.tsx';
import { Prose, Sentences } from '../controls/Prose.tsx';
import { capitalise, moment } from '../format.ts';
import { useTask } from './shown-task.ts';

/** All that qualifies the result, whatever state the task is in. */
export function Notices() {
  const task = useTask();
  return (
    <>
      {task.readOnly && (
        <Banner tone="neutral" icon="workspace-untrusted" title="Restricted Mode">
          <p>You can read this task. Trust the folder to run or decide anything.</p>
        </Banner>
      )}
      {task.bundle && (
        <Banner tone="warning" icon="package" title="Made elsewhere. Nothing has run here.">
          <Prose
            text={`Exported by ${task.bundle.exportedBy} on ${moment(task.bundle.exportedAt)}, with the verdict ${task.bundle.verdict}.`}
          />
          <Sentences items={task.bundle.reasons} muted />
        </Banner>
      )}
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
      {task.parent && (
        <Related id={task.parent.task}>
          {task.kind === 'fix' ? 'This fix answers the findings of' : 'This review reruns the checks of the bundle in'}
        </Related>
      )}
      {task.followUps.map((id) => (
        <Related key={id} id={id}>
          Findings were sent back as
        </Related>
      ))}
      {task.modelFree && task.facts.length > 0 && (
        <Remark>This {task.audit ? 'audit' : 'review'} is model-free: no model read the code.</Remark>
      )}
      {task.oneModel && !task.replay && (
        <Remark>Every agent used {task.oneModel}, so their mistakes may be alike.</Remark>
      )}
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

function Related({ id, children }: { id: string; children: string }) {
  return (
    <Remark icon="link">
      {children}{' '}
      <RequestButton look="link" request={{ type: 'open-task', id }}>
        task {id}
      </RequestButton>
      .
    </Remark>
  );
}
