import type { Citation } from '../../src/record/finding.ts';

export type Cited = NonNullable<Citation['lines']>;

export function citedIn(citations: Citation[], id: string): Cited[] {
  return citations.flatMap(({ evidence, lines }) => (evidence === id && lines ? [lines] : []));
}

export function isCited(cited: Cited[], line: number | null): boolean {
  return line !== null && cited.some(({ start, end }) => start <= line && line <= end);
}
