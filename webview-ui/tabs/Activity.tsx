import { useState } from 'react';
import { estimateText } from '../../src/record/budget.ts';
import { LINES_PER_PAGE } from '../../src/task/panel/pages.ts';
import { nameOf } from '../../src/task/views/text.ts';
import { isRunning } from '../../src/record/task.ts';
import { Button } from '../controls/Button.tsx';
import { Pending } from '../controls/Empty.tsx';
import { Words } from '../controls/Prose.tsx';
import { grouped, moment } from '../format.ts';
import { useLive } from '../host.ts';
import { BudgetMeters, Lanes } from '../task/Lanes.tsx';
import { useTask } from '../task/shown-task.ts';

const clock = new Intl.DateTimeFormat(undefined, { timeStyle: 'medium', hourCycle: 'h23' });

/** The timeline, newest first, so that a running task needs no scrolling. */
export function Activity() {
  const task = useTask();
  /** The last event of the page, or null to follow the newest. */
  const [upTo, setUpTo] = useState<number | null>(null);
  const { value: entries, error, behind } = useLive({ type: 'activity', upTo });
  if (!entries) return <Pending error={error} />;
  const last = upTo ?? task.events;
  const turn = (label: string, possible: boolean, to: number) => (
    <Button look="link" disabled={!possible} onClick={() => setUpTo(to < task.events ? to : null)}>
      {label}
    </Button>
  );
  return (
    <div className="page" aria-busy={behind}>
      {!isRunning(task) && task.lanes.length > 0 && (
        <section className="progress" aria-label="Cost by agent">
          <Lanes lanes={task.lanes} />
          <BudgetMeters />
          {task.estimate && !task.replay && (
            <p className="muted">Estimate before the review: {estimateText(task.estimate)}</p>
          )}
        </section>
      )}
      {task.events > LINES_PER_PAGE && (
        <div className="row pager">
          {turn('Newest', upTo !== null, task.events)}
          {turn('Newer', upTo !== null, last + LINES_PER_PAGE)}
          <span className="muted">
            Events {grouped(Math.max(1, last - LINES_PER_PAGE + 1))}–{grouped(last)} of {grouped(task.events)}
          </span>
          {turn('Older', last > LINES_PER_PAGE, last - LINES_PER_PAGE)}
          {turn('Oldest', last > LINES_PER_PAGE, LINES_PER_PAGE)}
        </div>
      )}
      <ol className="activity" aria-label="Timeline, newest first">
        {entries.toReversed().map(({ seq, at, who, text, minor, claimed }) => (
          <li key={seq} className={claimed ? 'said' : minor ? 'muted' : undefined}>
            <time className="muted" dateTime={at} title={moment(at)}>
              {clock.format(new Date(at))}
            </time>
            <span className="activity-who clipped" title={who}>
              {who === 'harness' ? 'Countersign' : nameOf(who)}
            </span>
            <span className="prose">
              {claimed && <span className="muted">Says: </span>}
              <Words text={text} />
            </span>
          </li>
        ))}
      </ol>
    </div>
  );
}
