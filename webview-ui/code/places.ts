import { MOST_PLACES } from '../../src/task/panel/pages.ts';
import { openPlace } from '../controls/Button.tsx';
import { useQuery } from '../host.ts';
import type { Span } from './tokens.ts';

/** `a/b.js:3`, `a/b.ts(3,1)` and Python's `"a/b.py", line 3`. */
const PLACE = /(?<![\w@./-])((?:file:\/\/)?[\w@./-]{1,300}\.[a-z]\w{0,7})(?::|\(|", line )(\d{1,7})(?:,\d+\))?/gi;

export interface Link {
  span: Span;
  open: () => void;
}

/** Finds, in any of `texts`, the mentions of a line of a file that the round really has. */
export function useLinks(texts: string[], round: number, evidence: string | null): (text: string) => Link[] {
  const mentioned = new Set(texts.flatMap((text) => [...text.matchAll(PLACE)].map((match) => match[1]!)));
  const names = [...mentioned].filter((name) => !name.includes('node_modules/')).slice(0, MOST_PLACES);
  const places = useQuery(names.length ? { type: 'places', round, evidence, names } : undefined).value ?? [];
  return (text) =>
    (places.length ? [...text.matchAll(PLACE)] : []).flatMap(({ index, 0: whole, 1: name, 2: line }) => {
      const place = places.find((one) => one.name === name);
      return place
        ? [{ span: [index, index + whole.length], open: () => openPlace({ round, ...place, line: Number(line) }) }]
        : [];
    });
}
