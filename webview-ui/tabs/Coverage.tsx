import type { Tone } from '../../src/record/panel.ts';
import { displayPath } from '../../src/record/path.ts';
import { isRunning, type LensRun, type Task } from '../../src/record/task.ts';
import { count, nameSome } from '../../src/record/text.ts';
import { Badge, Empty, Icon, Location } from '../controls.tsx';
import { capitalise } from '../format.ts';

const STATUSES: Record<LensRun['status'], { name: string; tone: Tone }> = {
  running: { name: 'loading~spin', tone: 'neutral' },
  done: { name: 'pass', tone: 'good' },
  incomplete: { name: 'warning', tone: 'warning' },
  skipped: { name: 'circle-slash', tone: 'neutral' },
};

/** These judge a file's path or its effect on the tests, so the verdict does not count them as readers. */
const READ_NO_TEXT = ['scope', 'checks'];

export function Coverage({ task }: { task: Task }) {
  if (!task.lenses.length) {
    return <Empty icon="eye-closed" title={isRunning(task) ? 'The review has not begun' : 'No lens ran'} />;
  }
  return (
    <div className="page">
      <Files task={task} />
      <table>
        <thead>
          <tr>
            <th>Lens</th>
            <th>Outcome</th>
          </tr>
        </thead>
        <tbody>
          {task.lenses.map(({ id, usesModel, required, status, reason, remark, inspected, gaps }) => (
            <tr key={id}>
              <td>
                {id} {usesModel && <Badge>Model</Badge>} {required && <Badge>Required</Badge>}
              </td>
              <td>
                <Icon {...STATUSES[status]} /> {capitalise(status)}
                <span className="muted prose"> {reason ?? (status === 'done' && count(inspected.length, 'file'))}</span>
                {remark && <p className="muted prose">{remark}</p>}
                {gaps.length > 0 && (
                  <p>
                    Did not read{' '}
                    {nameSome(
                      gaps.map((gap) => `${displayPath(gap.path)} (${gap.reason})`),
                      20,
                    )}
                  </p>
                )}
              </td>
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

/** Who read each changed file. Those that nobody read come first. */
function Files({ task }: { task: Task }) {
  const lenses = task.lenses
    .filter(({ id }) => !READ_NO_TEXT.includes(id))
    .map(({ id, inspected }) => ({ id, read: new Set(inspected) }));
  const exempt = new Map(task.exempt.map(({ path, reason }) => [path, reason]));
  const rows = task.files
    .map(({ path }) => ({ path, readers: lenses.filter(({ read }) => read.has(path)).map(({ id }) => id) }))
    .toSorted((a, b) => Math.sign(a.readers.length) - Math.sign(b.readers.length));
  return (
    <table>
      <thead>
        <tr>
          <th>File</th>
          <th>Read by</th>
        </tr>
      </thead>
      <tbody>
        {rows.map(({ path, readers }) => (
          <tr key={path}>
            <td>
              <Location round={task.round} path={path} />
            </td>
            <td>
              {readers.join(', ')}
              {!readers.length && !exempt.has(path) && <Badge tone="warning">Nobody</Badge>}
              {exempt.has(path) && <span className="muted"> Exempt: {exempt.get(path)}</span>}
            </td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}
