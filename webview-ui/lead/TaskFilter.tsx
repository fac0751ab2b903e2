import type { OverviewFilter } from '../../src/record/overview.ts';
import type { Verdict } from '../../src/record/verdict.ts';
import { capitalise } from '../../src/task/views/text.ts';
import { keep } from '../kept.ts';

const VERDICTS: Verdict[] = ['clear', 'blocked', 'incomplete'];

export function TaskFilter({ filter }: { filter: OverviewFilter }) {
  const set = (more: OverviewFilter) => keep({ filter: { ...filter, ...more } });
  const day = (key: 'since' | 'until', label: string) => (
    <label>
      {label}
      <input
        type="date"
        max="9999-12-31"
        value={filter[key] ?? ''}
        onChange={({ target }) => set({ [key]: target.value || undefined })}
      />
    </label>
  );
  return (
    <div className="filters" role="search" aria-label="Filter the tasks">
      <label>
        Person
        <input maxLength={200} value={filter.person ?? ''} onChange={({ target }) => set({ person: target.value })} />
      </label>
      {day('since', 'From')}
      {day('until', 'To')}
      <label>
        Verdict
        <select
          value={filter.verdict ?? ''}
          onChange={({ target }) => set({ verdict: VERDICTS.find((one) => one === target.value) })}
        >
          <option value="">Any</option>
          {VERDICTS.map((one) => (
            <option key={one} value={one}>
              {capitalise(one)}
            </option>
          ))}
        </select>
      </label>
      <label>
        <input
          type="checkbox"
          checked={filter.overridden ?? false}
          onChange={({ target }) => set({ overridden: target.checked })}
        />
        With an override
      </label>
    </div>
  );
}
