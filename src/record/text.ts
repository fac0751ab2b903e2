declare const redacted: unique symbol;

/** Text that has passed the redactor. The blob store takes nothing else. */
export type Redacted = string & { readonly [redacted]: true };

export const MASK = /\[redacted:([a-z0-9-]+)\]/;

/** A write or a command that holds a mask would have it in the place of a real value. */
export function containsMask(text: string): boolean {
  return MASK.test(text);
}

/** One word of a shell command, whatever it holds. */
export function quote(word: string): string {
  return `'${word.replaceAll("'", `'\\''`)}'`;
}

/** `1 file`, `2 files`. */
export function count(amount: number, noun: string, plural = `${noun}s`): string {
  return `${amount} ${amount === 1 ? noun : plural}`;
}

export function shorten(text: string, length: number): string {
  return text.length > length ? `${text.slice(0, length - 1).replace(/[\ud800-\udbff]$/, '')}…` : text;
}

/** `a, b and 3 more`. */
export function nameSome(names: readonly string[], most = 5): string {
  const shown = names.slice(0, most).join(', ');
  return names.length > most ? `${shown} and ${names.length - most} more` : shown;
}

/** Lines as git counts them: split at LF, without their endings, and none after a final newline. */
export function splitLines(text: string): string[] {
  const lines = text.split(/\r?\n/);
  if (lines.at(-1) === '') lines.pop();
  return lines;
}
