import { capitalise } from '../../src/task/views/text.ts';
import { Empty, Pending } from '../controls/Empty.tsx';
import { grouped } from '../format.ts';
import { useLive } from '../host.ts';

const COLUMNS = ['confirmed', 'dismissed', 'reproduced', 'unsupported', 'shared'] as const;

export function LensRecords() {
  const { value: records, error } = useLive({ type: 'records' });
  if (!records) return <Pending error={error} />;
  if (!records.length) {
    return (
      <Empty icon="eye" title="No lens has a record yet">
        A record grows as a lens raises findings, and as people confirm or dismiss them.
      </Empty>
    );
  }
  return (
    <div className="page">
      <p className="muted prose">
        People confirm and dismiss. Countersign reproduces, and marks as unsupported what it cannot verify. A shared
        finding was also raised by another lens.
      </p>
      <div className="scroller" tabIndex={0} role="group" aria-label="Records by lens and model">
        <table className="records">
          <thead>
            <tr>
              <th scope="col">Lens</th>
              {['raised', ...COLUMNS].map((name) => (
                <th key={name} scope="col" className="number">
                  {capitalise(name)}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {records.map((record) => (
              <tr key={`${record.lens} ${record.model}`}>
                <th scope="row">
                  <strong>{record.lens}</strong> <span className="muted">{record.model ?? 'rules'}</span>
                </th>
                <td className="number">{grouped(record.raised)}</td>
                {COLUMNS.map((key) => (
                  <td key={key} className={record[key] ? 'number' : 'number muted'}>
                    {grouped(record[key])}
                    {record[key] > 0 && (
                      <span className="muted small"> ({Math.round((100 * record[key]) / record.raised)}%)</span>
                    )}
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    </div>
  );
}
