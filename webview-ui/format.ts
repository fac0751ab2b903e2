import { capitalise } from '../src/task/views/text.ts';
import { displayPath } from '../src/record/path.ts';

export function duration(seconds: number): string {
  if (seconds < 10) return `${Number(seconds.toFixed(1))} s`;
  const whole = Math.round(seconds);
  return whole < 60 ? `${whole} s` : `${Math.floor(whole / 60)} min ${whole % 60} s`;
}

/** `newly-failing` as `Newly failing`. */
export function inWords(name: string): string {
  return capitalise(name.replaceAll('-', ' '));
}

export function grouped(amount: number): string {
  return amount.toLocaleString('en');
}

export function compact(amount: number): string {
  return amount.toLocaleString('en', { notation: 'compact' });
}

export function moment(at: string): string {
  return new Date(at).toLocaleString(undefined, { dateStyle: 'medium', timeStyle: 'short' });
}

/** Spaces of no width, line separators, and the tags in which whole sentences can hide. */
const UNSEEN = /[\u00ad\u200b\u2028\u2029\u2060-\u2064\ufeff\u{e0000}-\u{e007f}]/gu;

/** Spells out control characters, direction overrides and what has no glyph, which could make code read as other code. */
export function literal(text: string): string {
  return text.replace(/[^\t\n]+/g, displayPath).replace(UNSEEN, (one) => `\\u{${one.codePointAt(0)!.toString(16)}}`);
}
