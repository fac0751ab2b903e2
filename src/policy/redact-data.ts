import type { Redactor } from './redact.ts';

/** A copy of plain data with every string in it redacted. */
export async function redactData<T>(value: T, redactor: Redactor): Promise<T> {
  if (typeof value === 'string') return (await redactor.text(value)) as T;
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return (await Promise.all(value.map((item: unknown) => redactData(item, redactor)))) as T;
  const entries = Object.entries(value).map(
    async ([key, item]: [string, unknown]) => [key, await redactData(item, redactor)] as const,
  );
  return Object.fromEntries(await Promise.all(entries)) as T;
}
