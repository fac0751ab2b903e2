import { MASK, type Redacted } from '../record/text.ts';
import { findSecrets } from './secrets.ts';
import { awaitsValue } from './secrets/credentials.ts';
import { findKnownValues, secretParts, spellingsOf } from './secrets/known-values.ts';
import { LONGEST_KEY, openKeyStart } from './secrets/private-keys.ts';
import { joinOverlaps, type Secret } from './secrets/secret.ts';

export interface RedactingStream {
  write(chunk: string): Promise<void>;
  end(): Promise<void>;
}

export interface Redactor {
  /** Keeps the number of lines. Redact a file before cutting lines from it: the middle of a key looks like nothing. */
  text(text: string): Promise<Redacted>;
  /** Passes whole lines on as they arrive, in bounded memory. A secret split across chunks is still caught. */
  stream(sink: (text: Redacted) => Promise<void>): RedactingStream;
  /** From now on it masks these exact values too, for everyone who holds it. */
  add(values: string[]): Promise<void>;
}

/** The kinds of the secrets that were masked in a text. */
export function maskedKinds(text: string): string[] {
  return [...text.matchAll(new RegExp(MASK, 'g'))].map(([, kind]) => kind!);
}

function mask(text: string, secrets: readonly Secret[]): Redacted {
  let masked = '';
  let at = 0;
  for (const secret of secrets) {
    masked += `${text.slice(at, secret.start)}[redacted:${secret.kind}]`;
    at = secret.end;
  }
  return (masked + text.slice(at)) as Redacted;
}

/** How much of some complete lines no later text can change. */
function settledLength(lines: string): number {
  const open = openKeyStart(lines) ?? (awaitsValue(lines) ? lines.length - 1 : lines.length);
  return open === 0 ? 0 : lines.lastIndexOf('\n', open - 1) + 1;
}

/** `reach` is the longest stretch of text that it takes to recognise one secret. */
function redactingStream(
  find: (text: string) => Promise<Secret[]>,
  reach: () => number,
  sink: (text: Redacted) => Promise<void>,
): RedactingStream {
  let pending = '';
  /** Found in `pending` with the help of text that has been passed on since. */
  let carried: Secret[] = [];
  let queue = Promise.resolve();

  async function pass(length: number, searched: string): Promise<void> {
    const secrets = joinOverlaps([...carried, ...(await find(searched))]);
    const split = secrets.find(({ start, end }) => start < length && length < end);
    const cut = split?.end ?? length;
    const passed = secrets.filter(({ end }) => end <= cut);
    const text = mask(pending.slice(0, cut), passed);
    carried = secrets.slice(passed.length).map((one) => ({ ...one, start: one.start - cut, end: one.end - cut }));
    pending = pending.slice(cut);
    await sink(text);
  }

  async function take(chunk: string): Promise<void> {
    pending += chunk;
    if (chunk.includes('\n')) {
      const lines = pending.slice(0, pending.lastIndexOf('\n') + 1);
      const settled = settledLength(lines);
      if (settled > 0) await pass(settled, lines);
    }
    if (pending.length > 8 * reach()) {
      const length = pending.length - reach();
      // Half of a character or of an escape would be misread.
      await pass(/[\\\ud800-\udbff]/.test(pending[length - 1]!) ? length - 1 : length, pending);
    }
  }

  // Callers that do not wait for one write before the next still get their text in order.
  return {
    write: (chunk) => (queue = queue.then(() => take(chunk))),
    end: () => (queue = queue.then(() => (pending ? pass(pending.length, pending) : undefined))),
  };
}

/** `keys` are always masked. Of the values that are added, `shownAmong` gives those that are no secret. */
export function createRedactor(
  keys: string[] = [],
  shownAmong: (texts: string[]) => Promise<string[]> = () => Promise.resolve([]),
): Redactor {
  const spellings = secretParts(keys).flatMap(spellingsOf);
  const judged = new Set<string>();
  let adding = Promise.resolve();
  const reach = () => spellings.reduce((longest, spelling) => Math.max(longest, spelling.length), LONGEST_KEY);
  async function find(text: string): Promise<Secret[]> {
    await adding;
    return joinOverlaps([...(await findSecrets(text)), ...findKnownValues(text, spellings)]);
  }
  async function add(values: string[]): Promise<void> {
    const fresh = secretParts(values).filter((part) => judged.size < judged.add(part).size);
    const shown = fresh.length > 0 ? await shownAmong(fresh).catch((): string[] => []) : [];
    spellings.push(...fresh.filter((part) => !shown.includes(part)).flatMap(spellingsOf));
  }
  return {
    text: async (text) => mask(text, await find(text)),
    stream: (sink) => redactingStream(find, reach, sink),
    add: (values) => (adding = adding.then(() => add(values))),
  };
}
