import type { Secret } from './secret.ts';

/** Masking `1`, `test` or `localhost` would wreck every log and protect nothing. */
const DISTINCTIVE = /^.{6}|^(?=.*[A-Za-z])(?=.*[\d!@#$%^&*]).{4}/s;
const ORDINARY =
  /^(?:production|development|testing|staging|localhost|127\.0\.0\.1|0\.0\.0\.0|default|disabled?|enabled?|verbose|silent|warning|postgres|public|password|secret|redacted)$/i;

/** What can show of some values by itself: each line, and the password of a URL. */
export function secretParts(values: readonly string[]): string[] {
  const parts = values
    .flatMap((value) => value.split(/[\r\n]+/))
    .flatMap((line) => [line.trim(), /:\/\/[^:/@]*:([^/@]+)@/.exec(line)?.[1] ?? '']);
  return [...new Set(parts)].filter((part) => DISTINCTIVE.test(part) && !ORDINARY.test(part));
}

/** As it is, and escaped for JSON or a URL. */
export function spellingsOf(part: string): string[] {
  return [...new Set([part, JSON.stringify(part).slice(1, -1), encodeURIComponent(Buffer.from(part).toString())])];
}

export function findKnownValues(text: string, spellings: readonly string[]): Secret[] {
  const secrets: Secret[] = [];
  for (const spelling of spellings) {
    for (let start = text.indexOf(spelling); start >= 0; start = text.indexOf(spelling, start + spelling.length)) {
      secrets.push({ start, end: start + spelling.length, kind: 'value', generic: true });
    }
  }
  return secrets;
}
