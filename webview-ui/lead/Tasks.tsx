import { formatUsd } from '../../src/record/budget.ts';
import type { OverviewFilter, OverviewRow } from '../../src/record/overview.ts';
import { capitalise, dotted, nameOf } from '../../src/task/views/text.ts';
import { Badge } from '../controls/Badge.tsx';
import { RequestButton } from '../controls/Button.tsx';
import { Empty, Pending } from '../controls/Empty.tsx';
import { usePages } from '../controls/Paged.tsx';
import { grouped, inWords, literal, moment } from '../format.ts';
import { useLive } from '../host.ts';
import { shorten } from '../../src/record/text.ts';
import { historyOf, totalCostText } from '../../src/task/views/overview.ts';
import { useKept } from '../kept.ts';
import { TaskFilter } from './TaskFilter.tsx';

const COUNTS = ['denials', 'overrides', 'dismissals', 'rollbacks'] as const;

export function Tasks() {
  const filter = useKept('filter') ?? {};
  const { value, error, behind } = useLive({ type: 'overview', page: 0, filter });
  const { pages, more } = usePages(value?.totals.tasks ?? 0);
  if (!value) return <Pending error={error} />;
  const { totals } = value;
  if (!totals.tasks && !behind && !Object.values(filter).some(Boolean)) {
    return (
      <Empty icon="checklist" title="No tasks yet">
        Every fix and review in this repository is listed here, with its cost and who decided on it.
      </Empty>
    );
  }
  const figures = [
    ['Tasks', grouped(totals.tasks)],
    totals.unpriced && totals.usd
      ? [`Cost, unknown for ${totals.unpriced} more`, formatUsd(totals.usd)]
      : ['Cost', totalCostText(totals)],
    ...COUNTS.map((key) => [capitalise(key), grouped(totals[key])]),
  ];
  return (
    <div className="page">
      <TaskFilter filter={filter} />
      <dl className="figures">
        {figures.map(([name, figure]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{figure}</dd>
          </div>
        ))}
      </dl>
      <div className="scroller" tabIndex={0} role="group" aria-label="Tasks, newest first">
        <table className="tasks">
          <thead>
            <tr>
              {['Task', 'State', 'Decisions', 'Cost', ...COUNTS].map((name, index) => (
                <th key={name} scope="col" className={index > 2 ? 'number' : undefined}>
                  {capitalise(name)}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {value.rows.map((row) => (
              <Row key={row.id} row={row} />
            ))}
            {pages.slice(1).map((page) => (
              <Page key={page} page={page} filter={filter} />
            ))}
          </tbody>
        </table>
      </div>
      {more}
      <p>
        <RequestButton icon="export" request={{ type: 'export' }}>
          Export JSON Lines…
        </RequestButton>
      </p>
    </div>
  );
}

function Page({ page, filter }: { page: number; filter: OverviewFilter }) {
  return useLive({ type: 'overview', page, filter }).value?.rows.map((row) => <Row key={row.id} row={row} />);
}

function Row({ row }: { row: OverviewRow }) {
  return (
    <tr>
      <th scope="row">
        <RequestButton look="link" request={{ type: 'open-task', id: row.id }}>
          {literal(row.goal)}
        </RequestButton>
        <p className="muted small">{dotted(row.kind, nameOf(row.owner), moment(row.createdAt))}</p>
      </th>
      <td>
        {inWords(row.state)} {row.incident && <Badge tone="bad">Incident</Badge>}{' '}
        {row.sandboxed === false && <Badge tone="warning">Not sandboxed</Badge>}
        <p className="muted small">{row.verdict}</p>
      </td>
      <td>
        {historyOf(row).map(({ at, text }, index) => (
          <p key={index}>
            {literal(shorten(text, 300))} <span className="muted small">{moment(at)}</span>
          </p>
        ))}
      </td>
      <td className="number">{formatUsd(row.usd)}</td>
      {COUNTS.map((key) => (
        <td key={key} className={row[key] ? 'number' : 'number muted'}>
          {row[key]}
        </td>
      ))}
    </tr>
  );
}
