import type { Test } from '../observation.ts';

/** A test's name without its parameters and the words that hold a digit. The cases of one table share it. */
export function stemOf({ file, titles }: Test): string {
  const stems = titles.map((title) =>
    title.replace(/^([\w$.]+)[[(].*/, '$1[]').replace(/[\w-]+/g, (word) => (/\d|^[a-f]{6,}$/.test(word) ? '#' : word)),
  );
  return JSON.stringify([file, stems]);
}
