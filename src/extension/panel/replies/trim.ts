import { shorten } from '../../../record/text.ts';

const LONGEST_SENTENCE = 2000;

/** A list of sentences of bounded size, which says how many it leaves out. */
export function someOf(sentences: Iterable<string>, most = 20): string[] {
  const all = [...new Set(sentences)];
  const some = all.slice(0, most).map((text) => shorten(text, LONGEST_SENTENCE));
  return all.length > most ? [...some, `and ${all.length - most} more`] : some;
}
