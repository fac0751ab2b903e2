import { stripVTControlCharacters } from 'node:util';

/** Text from a model, a log or a repository stays text: it cannot move the cursor or reorder a line. */
export function inert(text: string): string {
  return stripVTControlCharacters(text).replace(/(?![\n\t])[\p{Cc}\p{Bidi_Control}]/gu, '\ufffd');
}
