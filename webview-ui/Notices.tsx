import type { TaskView } from '../src/record/panel.ts';
import { displayPath } from '../src/record/path.ts';
import { count } from '../src/record/text.ts';
import { Banner, Sentences } from './controls.tsx';
import { capitalise } from './format.ts';

const MOST_LEFT_OUT = 100;

/** All that qualifies the result, whatever state the task is in. */
export function Notices({ view: { task, readOnly } }: { view: TaskView }) {
  const effects = new Set(task.effects.map(({ kind, detail }) => `${capitalise(kind)}: ${detail}`));
  const leftOut = task.leftOut.slice(0, MOST_LEFT_OUT).map(({ path, reason }) => `${displayPath(path)}: ${reason}`);
  const unlisted = task.leftOut.length - leftOut.length;
  return (
    <>
      {readOnly && (
        <Banner tone="neutral" icon="workspace-untrusted" title="Restricted Mode">
          <p>You can read this task. Trust the folder to run or decide anything.</p>
        </Banner>
      )}
      {task.brief.noModel && (
        <Banner
          tone="neutral"
          icon="info"
          title={
            <span className="plain">
              This review is model-free: checks and rules only. With an API key set, models read the change too.
            </span>
          }
        />
      )}
      {task.incident && (
        <Banner tone="bad" icon="report" title={`Marked as an incident by ${task.incident.by}`}>
          <p className="prose">{task.incident.reason}</p>
          <p className="muted">Clean-up keeps this task.</p>
        </Banner>
      )}
      {task.sandbox?.sandboxed === false && (
        <Banner tone="warning" icon="unlock" title="Not sandboxed: commands run with your own permissions.">
          <p className="prose">{task.sandbox.reason}</p>
        </Banner>
      )}
      {effects.size > 0 && (
        <Banner tone="warning" icon="plug" title="Restoring files cannot undo these effects">
          <Sentences items={[...effects]} />
        </Banner>
      )}
      {[...new Set(task.notices)].map((notice) => (
        <Banner key={notice} tone="neutral" icon="info" title={<span className="plain prose">{notice}</span>} />
      ))}
      {leftOut.length > 0 && (
        <details>
          <summary>{count(task.leftOut.length, 'file')} left out of this review</summary>
          <Sentences items={unlisted ? [...leftOut, `and ${unlisted} more`] : leftOut} />
        </details>
      )}
    </>
  );
}
