import { useState } from 'react';
import { PAGE_SIZE } from '../../src/record/panel.ts';
import { isRunning, type Task } from '../../src/record/task.ts';
import { Button } from '../controls.tsx';
import { useQuery } from '../host.ts';
import { Lanes } from '../Progress.tsx';

/** The timeline, newest first, so that a running task needs no scrolling. */
export function Activity({ task }: { task: Task }) {
  const [skip, setSkip] = useState(0);
  const { value, error } = useQuery({ kind: 'activity', skip, events: task.events });
  if (!value) return <p className="page muted">{error ?? 'Reading…'}</p>;
  const { entries, total } = value;
  return (
    <div className="page">
      {!isRunning(task) && task.agents.length > 0 && (
        <div className="progress">
          <Lanes task={task} lanes={task.agents.filter(({ exit }) => exit !== null)} />
        </div>
      )}
      <ol className="activity">
        {entries.toReversed().map(({ seq, at, who, text }) => (
          <li key={seq}>
            <time className="muted" dateTime={at}>
              {new Date(at).toLocaleTimeString(undefined, { hour12: false })}
            </time>
            <span className="activity-who" title={who}>
              {who}
            </span>
            <span className="prose">{text}</span>
          </li>
        ))}
      </ol>
      {total > PAGE_SIZE && (
        <div className="row pager">
          <Button look="link" disabled={!skip} onClick={() => setSkip(skip - PAGE_SIZE)}>
            Newer
          </Button>
          <span className="muted">
            {skip + 1}–{skip + entries.length} of {total}
          </span>
          <Button look="link" disabled={skip + PAGE_SIZE >= total} onClick={() => setSkip(skip + PAGE_SIZE)}>
            Older
          </Button>
        </div>
      )}
    </div>
  );
}
