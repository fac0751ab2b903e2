import { formatUsd } from '../src/record/budget.ts';
import type { Overview as Data, OverviewRow } from '../src/record/overview.ts';
import { count, shorten } from '../src/record/text.ts';
import { Badge, Button, Empty } from './controls.tsx';
import { capitalise } from './format.ts';
import { send } from './host.ts';

const COUNTS = ['denials', 'overrides', 'dismissals', 'rollbacks'] as const;

export function Overview({ overview: { rows, totals } }: { overview: Data }) {
  if (!rows.length) return <Empty icon="checklist" title="No tasks yet" />;
  const facts = [
    count(totals.tasks, 'task'),
    formatUsd(totals.usd) + (totals.unpriced ? `, and ${totals.unpriced} at an unknown price` : ''),
    ...COUNTS.map((key) => count(totals[key], key.slice(0, -1))),
  ];
  return (
    <>
      <main>
        <header>
          <h1>Task Overview</h1>
          <p>{facts.join(' · ')}</p>
        </header>
        <div className="page overview">
          <table>
            <thead>
              <tr>
                {['Task', 'State', 'Accepted by', 'Cost', ...COUNTS].map((name) => (
                  <th key={name}>{capitalise(name)}</th>
                ))}
              </tr>
            </thead>
            <tbody>
              {rows.map((row) => (
                <Row key={row.id} row={row} />
              ))}
            </tbody>
          </table>
        </div>
      </main>
      <footer>
        <Button onClick={() => send({ type: 'export' })}>Export JSON Lines…</Button>
      </footer>
    </>
  );
}

function Row({ row }: { row: OverviewRow }) {
  return (
    <tr>
      <td>
        <Button look="link" onClick={() => send({ type: 'open-task', id: row.id })}>
          {shorten(row.goal, 80)}
        </Button>
        <p className="muted">
          {new Date(row.createdAt).toLocaleDateString()} · {row.owner}
        </p>
      </td>
      <td>
        {capitalise(row.state.replace('-', ' '))} {row.incident && <Badge tone="bad">Incident</Badge>}{' '}
        {row.sandboxed === false && <Badge tone="warning">Not sandboxed</Badge>}
        <p className="muted">{row.verdict}</p>
      </td>
      <td>{row.acceptedBy}</td>
      <td>{formatUsd(row.usd)}</td>
      {COUNTS.map((key) => (
        <td key={key} className={row[key] ? undefined : 'muted'}>
          {row[key]}
        </td>
      ))}
    </tr>
  );
}
