import type { InspectionRow } from '../../src/task/panel/replies.ts';
import { isRunning } from '../../src/record/task.ts';
import { Badge } from '../controls/Badge.tsx';
import { Location } from '../controls/Button.tsx';
import { Empty, Pending } from '../controls/Empty.tsx';
import { Icon } from '../controls/Icon.tsx';
import { usePages } from '../controls/Paged.tsx';
import { literal } from '../format.ts';
import { useLive } from '../host.ts';
import { useTask } from '../task/shown-task.ts';
import { Gaps, Lenses } from './Lenses.tsx';

export function Inspection() {
  const task = useTask();
  const { value, error } = useLive({ type: 'lenses' });
  const { pages, more } = usePages(task.totals.files);
  if (!value) return <Pending error={error} />;
  if (!value.rows.length)
    return <Empty icon="eye-closed" title={isRunning(task) ? 'The review has not begun' : 'No lens ran'} />;
  return (
    <div className="page spaced">
      <Gaps rows={value.rows} />
      <section className="stack">
        <h2 id="grid">Who read what</h2>
        <p className="row legend muted">
          <span>
            <Icon name="check" tone="good" /> read
          </span>
          <span>
            <Icon name="warning" tone="warning" /> should have, but did not
          </span>
          <span>
            <Icon name="dash" /> not its concern
          </span>
        </p>
        <div className="scroller" tabIndex={0} role="group" aria-labelledby="grid">
          <table className="grid">
            <thead>
              <tr>
                <th scope="col">File</th>
                {value.readers.map((lens) => (
                  <th key={lens} scope="col">
                    {lens}
                  </th>
                ))}
              </tr>
            </thead>
            {pages.map((page) => (
              <Page key={page} page={page} />
            ))}
          </table>
        </div>
        {more}
      </section>
      <Lenses {...value} />
    </div>
  );
}

function Page({ page }: { page: number }) {
  const { value } = useLive({ type: 'inspection', page });
  return (
    <tbody aria-busy={!value}>
      {value?.map((row) => (
        <Row key={row.path} row={row} />
      ))}
    </tbody>
  );
}

function Row({ row: { path, cells, gap, remark } }: { row: InspectionRow }) {
  const task = useTask();
  const unread = !isRunning(task) && gap;
  return (
    <tr className={unread ? 'unread' : undefined}>
      <th scope="row">
        <Location round={task.round} path={path} /> {unread && <Badge tone="warning">{literal(unread)}</Badge>}{' '}
        {remark && <span className="muted small">{literal(remark)}</span>}
      </th>
      {cells.map((cell, index) => (
        <td key={index}>
          {cell === true && <Icon name="check" tone="good" label="Read" />}
          {cell === false && <Icon name="dash" tone="neutral" label="Not read" />}
          {typeof cell === 'string' && <Icon name="warning" tone="warning" label={`Not read: ${literal(cell)}`} />}
        </td>
      ))}
    </tr>
  );
}
