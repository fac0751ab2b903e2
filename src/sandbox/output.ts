import type { Redactor } from '../policy/redact.ts';
import type { Redacted } from '../record/text.ts';

/** In characters. What lies between a command's first `head` and its last `tail` is left out. */
const OUTPUT_LIMIT = { head: 64 * 2 ** 20, tail: 2 ** 20 };

/** Whether a piece of output, as the sink is given it, begins with the notice of a cut. */
export function followsCut(text: string): boolean {
  return /^\n\[Countersign left out \d+ characters of output here\.\]\n/.test(text);
}

export interface Output {
  write(text: string): Promise<void>;
  end(): Promise<void>;
}

/** Redacts, then caps: a cut through a secret would otherwise hide it from the redactor. */
export function boundedOutput(
  redactor: Redactor,
  sink: (text: Redacted) => Promise<void>,
  limit = OUTPUT_LIMIT,
): Output {
  let total = 0;
  let tail = '';
  const stream = redactor.stream(async (text) => {
    const room = Math.max(0, limit.head - total);
    total += text.length;
    tail += text.slice(room);
    if (tail.length > 2 * limit.tail) tail = tail.slice(-limit.tail);
    if (room > 0 && text) await sink(text.slice(0, room) as Redacted);
  });
  return {
    write: (text) => stream.write(text),
    async end() {
      await stream.end();
      const kept = tail.slice(-limit.tail);
      const leftOut = total - limit.head - kept.length;
      const notice = leftOut > 0 ? `\n[Countersign left out ${leftOut} characters of output here.]\n` : '';
      if (kept) await sink((notice + kept) as Redacted);
    },
  };
}
