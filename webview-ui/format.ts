import { displayPath } from '../src/record/path.ts';

export function duration(seconds: number): string {
  if (seconds < 10) return `${Number(seconds.toFixed(1))} s`;
  const whole = Math.round(seconds);
  return whole < 60 ? `${whole} s` : `${Math.floor(whole / 60)} min ${whole % 60} s`;
}

export function capitalise(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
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

/** The parts that are present, in one line. */
export function dotted(...parts: (string | false | null | undefined)[]): string {
  return parts.filter(Boolean).join(' · ');
}

export function placeText(path: string, line?: number | null): string {
  return displayPath(path) + (line ? `:${line}` : '');
}

/** Spaces of no width, line separators, and the tags in which whole sentences can hide. */
const UNSEEN = /[\u00ad\u200b\u2028\u2029\u2060-\u2064\ufeff\u{e0000}-\u{e007f}]/gu;

/** Spells out control characters, direction overrides and what has no glyph, which could make code read as other code. */
export function literal(text: string): string {
  return text.replace(/[^\t\n]+/g, displayPath).replace(UNSEEN, (one) => `\\u{${one.codePointAt(0)!.toString(16)}}`);
}
