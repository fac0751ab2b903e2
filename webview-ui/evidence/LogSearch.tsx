import { useEffect, useEffectEvent, useState } from 'react';
import { IconButton } from '../controls/Button.tsx';
import { grouped } from '../format.ts';
import { useQuery } from '../host.ts';

/** Each search reads the whole log, so it waits for a pause in the typing. */
const PAUSE_MS = 200;

export interface Found {
  text: string;
  line: number;
}

/** Searches all of a stored text, not just the lines in the panel. The first match shown is the first from `from` on. */
export function LogSearch({ id, from, onFound }: { id: string; from: number; onFound: (found?: Found) => void }) {
  const [typed, setTyped] = useState('');
  const [search, setSearch] = useState({ text: '', steps: 0 });
  const { text, steps } = search;
  const { value, error, behind } = useQuery(text ? { type: 'search', id, text } : undefined);
  useEffect(() => {
    const timer = setTimeout(() => setSearch({ text: typed, steps: 0 }), PAUSE_MS);
    return () => clearTimeout(timer);
  }, [typed]);

  const lines = (!behind && value?.lines) || [];
  const first = Math.max(
    0,
    lines.findIndex((line) => line >= from),
  );
  const at = (((first + steps) % lines.length) + lines.length) % lines.length;
  const line = lines[at];
  const report = useEffectEvent(() => onFound(line === undefined ? undefined : { text, line }));
  useEffect(() => report(), [text, line, steps]);

  const step = (by: number) => setSearch({ text, steps: steps + by });
  const tally = lines.length ? `${grouped(at + 1)} of ${grouped(lines.length)}${value?.more ? '+' : ''}` : 'No match';
  return (
    <span className="row tight">
      <span className="muted small" aria-live="polite" aria-busy={behind}>
        {text && (behind ? 'Searching…' : (error ?? tally))}
      </span>
      <input
        type="search"
        aria-label="Search the log"
        placeholder="Search"
        maxLength={500}
        value={typed}
        onChange={({ target }) => setTyped(target.value)}
        onKeyDown={({ key, shiftKey }) => key === 'Enter' && step(shiftKey ? -1 : 1)}
      />
      <IconButton icon="arrow-up" label="Previous match" disabled={!lines.length} onClick={() => step(-1)} />
      <IconButton icon="arrow-down" label="Next match" disabled={!lines.length} onClick={() => step(1)} />
    </span>
  );
}
