import type { CSSProperties } from 'react';

/** A run of a line that is drawn one way. Its text is only ever a text node. */
export interface Token {
  text: string;
  className?: string;
  style?: CSSProperties;
  /** Makes it a link. */
  open?: () => void;
}

/** From `start` up to `end`, in UTF-16 units of a line. */
export type Span = [start: number, end: number];

/** Cuts the tokens at the edges of `spans`, which are in order, and marks what lies within them. */
export function overlay(tokens: Token[], spans: Span[], className: string, open?: Token['open']): Token[] {
  if (!spans.length) return tokens;
  const edges = spans.flat();
  const pieces: Token[] = [];
  let [at, passed] = [0, 0];
  for (const token of tokens) {
    for (let rest = token.text; rest;) {
      while ((edges[passed] ?? Infinity) <= at) passed++;
      const text = rest.slice(0, (edges[passed] ?? Infinity) - at);
      pieces.push({
        ...token,
        text,
        ...(passed % 2 && { className: `${token.className ?? ''} ${className}`, open: open ?? token.open }),
      });
      rest = rest.slice(text.length);
      at += text.length;
    }
  }
  return pieces;
}
