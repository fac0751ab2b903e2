import { createInterface } from 'node:readline/promises';
import { stripControlCharacters } from '../base/control-characters.ts';
import { type Paint, wantsColour } from './colour.ts';
import { eraseStatus } from './status-line.ts';

/** Read from the arguments themselves, because even a usage error must come out as JSON. */
export function wantsJson(): boolean {
  const end = process.argv.indexOf('--');
  return process.argv.slice(2, end < 0 ? undefined : end).includes('--json');
}

export function personIsThere(): boolean {
  return process.stdin.isTTY === true && process.stderr.isTTY === true;
}

/** The command's result, on stdout. */
export function answer(json: unknown, text: string, paint?: Paint): void {
  eraseStatus();
  if (wantsJson()) process.stdout.write(`${JSON.stringify(json, null, 2)}\n`);
  else if (text)
    process.stdout.write(
      `${paint && wantsColour() ? paint(stripControlCharacters(text)) : stripControlCharacters(text)}\n`,
    );
}

/** Progress and errors, on stderr. */
export function tell(text: string): void {
  eraseStatus();
  process.stderr.write(`${stripControlCharacters(text)}\n`);
}

/** A line from the person. Undefined when they close the input or press Ctrl-C, or `signal` fires. */
export async function prompt(question: string, signal?: AbortSignal): Promise<string | undefined> {
  const lines = createInterface({ input: process.stdin, output: process.stderr });
  const closed = new Promise<undefined>((resolve) => lines.once('close', () => resolve(undefined)));
  try {
    return (
      await Promise.race([lines.question(stripControlCharacters(question), { signal }).catch(() => undefined), closed])
    )?.trim();
  } finally {
    lines.close();
  }
}

/** The index of the option that the person picks. */
export async function choose(question: string, options: string[], signal?: AbortSignal): Promise<number | undefined> {
  tell(`\n${question}\n${options.map((option, index) => `  ${index + 1}. ${option}`).join('\n')}`);
  for (;;) {
    const reply = await prompt(`Choose 1-${options.length}: `, signal);
    if (reply === undefined) return undefined;
    if (options[Number(reply) - 1]) return Number(reply) - 1;
  }
}
