import { readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { EVENTS_FILE, Ledger } from '../../src/ledger/ledger.ts';
import type { Event } from '../../src/record/event.ts';

export interface Step {
  type: Event['type'];
  heading: string;
  text: string;
}

/** What the agents of the one task in a state folder said and did. */
export async function stepsIn(home: string): Promise<Step[]> {
  const file = readdirSync(home, { recursive: true, encoding: 'utf8' }).find((path) => path.endsWith(EVENTS_FILE));
  if (!file) return [];
  const ledger = new Ledger(join(home, dirname(file)));
  const stored = async (blob: string) => (await Array.fromAsync(ledger.blobs.lines(blob))).join('\n');
  const steps: Step[] = [];
  for (const { event } of await ledger.entries()) {
    const add = (heading: string, text = '') => steps.push({ type: event.type, heading, text });
    if (event.type === 'model-used') add(`${event.agent} replies`, JSON.stringify(event.usage));
    if (event.type === 'agent-said') add(`${event.agent} says`, event.text);
    if (event.type === 'tool-called') add(`${event.agent} calls ${event.tool}`, await stored(event.input));
    if (event.type === 'tool-returned') add(`${event.tool}: ${event.outcome}`, await stored(event.output));
    if (event.type === 'agent-ended') add(`${event.agent} ends: ${event.exit}`, event.message);
    if (event.type === 'progressed') add('harness', event.text);
  }
  return steps;
}

export function transcriptOf(steps: Step[]): string {
  return steps.map(({ heading, text }) => `${heading}\n${text.replace(/^/gm, '    ')}\n`).join('');
}
