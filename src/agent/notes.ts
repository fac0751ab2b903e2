import type { Ledger } from '../ledger/ledger.ts';

/** Gives a function that hands over, once each, the notes that the person writes from now on. */
export async function followNotes(ledger: Ledger): Promise<() => Promise<string | undefined>> {
  let seen = (await ledger.entries()).length;
  return async () => {
    const fresh = (await ledger.entries()).slice(seen);
    seen += fresh.length;
    const notes = fresh.flatMap(({ event }) =>
      event.type === 'noted' ? [`A note from the person: ${event.text}`] : [],
    );
    return notes.join('\n\n') || undefined;
  };
}
