import { displayPath } from '../src/record/path.ts';

export function duration(seconds: number): string {
  if (seconds < 10) return `${Number(seconds.toFixed(1))} s`;
  const whole = Math.round(seconds);
  return whole < 60 ? `${whole} s` : `${Math.floor(whole / 60)} min ${whole % 60} s`;
}

export function capitalise(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** Spells out control characters and direction overrides, which could make code read as other code. */
export function literal(text: string): string {
  return text.replace(/[^\t\n]+/g, displayPath);
}
