/** Where a secret stands in a text, in UTF-16 code units. It never spans a line break. */
export interface Secret {
  start: number;
  end: number;
  /** In kebab-case, such as `github` or `password`. */
  kind: string;
  /** Known only by its name and looks, not by a format of its own. */
  generic: boolean;
}

/** In order, with overlaps joined. A known format names the whole. */
export function joinOverlaps(secrets: readonly Secret[]): Secret[] {
  const joined: Secret[] = [];
  for (const secret of secrets.toSorted((a, b) => a.start - b.start)) {
    const last = joined.at(-1);
    if (!last || secret.start >= last.end) {
      joined.push(secret);
    } else {
      const named = last.generic && !secret.generic ? secret : last;
      joined[joined.length - 1] = { ...named, start: last.start, end: Math.max(last.end, secret.end) };
    }
  }
  return joined;
}
