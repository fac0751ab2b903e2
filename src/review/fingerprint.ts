import { createHash } from 'node:crypto';
import type { Verified } from '../evidence/cite/citations.ts';
import type { DraftFinding } from '../record/draft.ts';
import { splitLines } from '../record/text.ts';
import type { ReviewContext } from './context.ts';

const squeeze = (line: string) => line.replace(/\s+/g, '');

/** Names each line by its text. A repeated line adds the next line that is unique, and its distance from it. */
export function anchorsOf(text: string): string[] {
  const lines = splitLines(text).map(squeeze);
  const times = new Map<string, number>();
  for (const line of lines) times.set(line, (times.get(line) ?? 0) + 1);
  let [landmark, distance] = ['', 0];
  return lines
    .toReversed()
    .map((line) => {
      if (line && times.get(line) === 1) [landmark, distance] = [line, 0];
      else distance += 1;
      return distance ? `${line}\n${distance}\n${landmark}` : line;
    })
    .toReversed();
}

/** Gives the fingerprints of one lens's findings. No line number or evidence id goes into one. */
export function fingerprinter({ change, citations, workspace }: ReviewContext, lens: string, usesModel: boolean) {
  const known = new Map<string, string[]>();

  async function anchorAt({ side, path, line }: NonNullable<Verified['at']>): Promise<string> {
    const key = `${side} ${path}`;
    if (!known.has(key)) known.set(key, anchorsOf((await change.trees[side].readText(path)) ?? ''));
    const anchor = known.get(key)![line - 1] ?? '';
    const shown = squeeze((await citations.lines(side, path))?.[line - 1] ?? '');
    // Another secret on the same line is another fault. The salt keeps an exported fingerprint from confirming a guess.
    return anchor.startsWith(shown) ? anchor : `${workspace.folder}\n${anchor}`;
  }

  return async (draft: DraftFinding, at: Verified['at']): Promise<string> => {
    const hash = createHash('sha256').update(JSON.stringify([draft.path, at?.side, at && (await anchorAt(at))]));
    // A model words the same fault anew each time, and another lens may be the one to raise it.
    const words = usesModel ? [] : [lens, draft.rule, draft.identity ?? draft.title];
    if (!at || draft.citations.some(({ kind }) => kind === 'derived' || (kind === 'stored' && !usesModel)))
      words.push(draft.detail);
    hash.update(words.join('\n').replace(/\be\d+\b|\blines? \d+(-\d+)?|:\d+/g, ''));
    for (const citation of draft.citations) {
      if (citation.kind === 'file') hash.update((await change.trees.result.read(citation.path)) ?? '');
    }
    return hash.digest('hex').slice(0, 20);
  };
}
