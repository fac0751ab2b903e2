import type { SinkKind } from './tainted-value.ts';

/** Sanitizers that are not a list of characters. */
export const MARK = {
  /** A number, an escaping function, an allow-list or a validator: taken to stop everything. */
  all: '(all)',
  /** A path is compared with the folder that it must stay in. */
  inside: '(inside)',
  /** That comparison cannot take `/srv/www-private` for a part of `/srv/www`. */
  separator: '(separator)',
  /** A key is made text, so `['__proto__']` cannot pass a comparison and still act as that key. */
  text: '(text)',
  /** A key must be the object's own. */
  own: '(own)',
  /** A path is normalised. That helps only together with something else, but losing it is a change for the worse. */
  normal: '(normal)',
  /** Input is refused past some length. */
  short: '(short)',
} as const;

export const SCHEMES = ['javascript:', 'vbscript:', 'data:', 'file:'];

/** For each sinkKind, what a sanitizer may stop, and the combinations that are enough. */
const THREATS: Record<SinkKind, { all: string[]; enough: string[][] }> = {
  shell: { all: [';', '&', '|', '$', '`', '"', "'"], enough: [["'"], ['$', '`']] },
  code: { all: ['"', "'", '`', '\\', '('], enough: [['"'], ["'"], ['(']] },
  sql: { all: ["'", '"', '`', '\\'], enough: [["'"], ['"'], ['`']] },
  html: { all: ['<', '>', '&', '"', "'"], enough: [['<'], ['"']] },
  path: { all: ['..', '/', MARK.inside, MARK.separator, MARK.normal], enough: [['..'], ['/'], [MARK.inside]] },
  key: {
    all: ['__proto__', 'constructor', 'prototype', '__', MARK.own, MARK.text],
    enough: [['__proto__'], ['__'], [MARK.own]],
  },
};

/** Every character and word that matters to some sinkKind. */
export const TOKENS = [...new Set([...Object.values(THREATS).flatMap(({ all }) => all), ...SCHEMES])].filter(
  (token) => !Object.values<string>(MARK).includes(token),
);

/** The token that a constant in a comparison or a list stands for: `../` for `..`, `javascript` for `javascript:`. */
export function tokenOf(text: string): string | undefined {
  if (/^[/\\]?\.\.[/\\]?$/.test(text)) return '..';
  if (/^(?:_|__class__|__dict__|__globals__)$/.test(text)) return '__';
  return TOKENS.find((token) => token === text || token === `${text.toLowerCase()}:`);
}

/** The part of what a sanitizer stops that matters to a sinkKind. */
export function against(sinkKind: SinkKind, sanitizer: { stops: string[]; only?: SinkKind[] | undefined }): string[] {
  if (sanitizer.only && !sanitizer.only.includes(sinkKind)) return [];
  return sanitizer.stops.filter((stop) => stop === MARK.all || THREATS[sinkKind].all.includes(stop));
}

export function isEnough(sinkKind: SinkKind, stops: string[]): boolean {
  return stops.includes(MARK.all) || THREATS[sinkKind].enough.some((set) => set.every((stop) => stops.includes(stop)));
}

/** Whether the sanitizers that stop `after` are plainly weaker than those that stop `before`, not merely different. */
export function isWeaker(sinkKind: SinkKind, before: string[], after: string[]): boolean {
  if (after.includes(MARK.all)) return false;
  if (isEnough(sinkKind, before) && !isEnough(sinkKind, after)) return true;
  if (before.includes(MARK.all)) return false;
  const lost = before.filter((stop) => !after.includes(stop) && (stop !== MARK.text || after.includes('__proto__')));
  if (after.includes(MARK.inside)) return lost.includes(MARK.separator) && !after.includes('..');
  return after.every((stop) => before.includes(stop)) && lost.length > 0;
}
