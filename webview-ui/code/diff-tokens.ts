import { diffWordsWithSpace } from 'diff';
import type { DiffLine } from '../../src/record/change.ts';
import { highlight } from './syntax.ts';
import { overlay, type Span, type Token } from './tokens.ts';

/** Lines that share less than this are rewritten rather than edited, and marks would cover nearly all of them. */
const LEAST_SHARED = 0.4;
const MOST_EDITS = 60;
/** How far down the added lines a removed line looks for its edited form. */
const REACH = 4;

/** The tokens of each line of a diff: each side is coloured as its own text, and changed words are marked. */
export function diffTokens(path: string, lines: DiffLine[]): Token[][] {
  const tokens = new Map<DiffLine, Token[]>();
  for (const absent of lines.some(({ kind }) => kind === 'removed') ? ['added', 'removed'] : ['removed']) {
    const side = lines.filter(({ kind }) => kind !== absent);
    const texts = side.map(({ text }) => text);
    for (const [index, row] of highlight(path, texts).entries()) tokens.set(side[index]!, row);
  }
  const words = changedWords(lines);
  return lines.map((line) => overlay(tokens.get(line) ?? [], words.get(line) ?? [], 'word'));
}

function changedWords(lines: DiffLine[]): Map<DiffLine, Span[]> {
  const words = new Map<DiffLine, Span[]>();
  let next = 0;
  for (const [index, removed] of lines.entries()) {
    if (removed.kind !== 'removed') continue;
    if (lines[index - 1]?.kind !== 'removed') for (next = index; lines[next]?.kind === 'removed';) next++;
    for (let at = next; at < next + REACH && lines[at]?.kind === 'added'; at++) {
      const spans = compare(removed.text, lines[at]!.text);
      if (!spans) continue;
      words.set(removed, spans.before).set(lines[at]!, spans.after);
      next = at + 1;
      break;
    }
  }
  return words;
}

function compare(before: string, after: string): { before: Span[]; after: Span[] } | undefined {
  const parts = diffWordsWithSpace(before, after, { maxEditLength: MOST_EDITS });
  if (!parts) return undefined;
  const solid = (text: string) => text.replace(/\s/g, '').length;
  const shared = parts.reduce((sum, part) => sum + (part.added || part.removed ? 0 : solid(part.value)), 0);
  if (2 * shared < LEAST_SHARED * (solid(before) + solid(after))) return undefined;
  const spansOf = (text: string, own: 'added' | 'removed', other: 'added' | 'removed') => {
    const spans: Span[] = [];
    let at = 0;
    for (const part of parts.filter((one) => !one[other])) {
      const [start, last] = [at, spans.at(-1)];
      at += part.value.length;
      if (!part[own]) continue;
      if (last && !text.slice(last[1], start).trim()) last[1] = at;
      else spans.push([start, at]);
    }
    return spans;
  };
  return { before: spansOf(before, 'removed', 'added'), after: spansOf(after, 'added', 'removed') };
}
