import { setTimeout as sleep } from 'node:timers/promises';
import { type Model, ModelFailure } from './model.ts';
import { shorten } from '../record/text.ts';

/** For each agent, its turns in order. */
export type ReplayScript = Record<string, { say?: string; tool: string; input: unknown }[]>;

/** Long enough for a person to follow each step. */
const TURN_MS = 300;

/** A stand-in that plays scripted turns. The tools, checks and citations around it run live. */
export function replayModel(script: ReplayScript, turnMs = TURN_MS): Model {
  return {
    provider: 'replay',
    id: 'replay',
    endpoint: 'replay',
    price: { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 },
    secrets: [],
    async respond({ agent, messages, signal }) {
      await sleep(turnMs, undefined, { signal });
      const index = messages.filter(({ role }) => role === 'assistant').length;
      const turn = script[agent]?.[index];
      const last = messages.at(-1);
      const fault = last?.role === 'user' ? last.results.find(({ failed }) => failed) : undefined;
      if (!turn || fault) {
        throw new ModelFailure(
          'model-error',
          `The replay no longer fits these files${fault ? ` (${shorten(fault.text.trim(), 300)})` : ''}. Open a fresh sample, or set an API key.`,
        );
      }
      return {
        message: {
          role: 'assistant',
          text: turn.say ?? '',
          calls: [{ id: `turn-${index}`, name: turn.tool, input: turn.input }],
        },
        stop: 'tools',
        usage: { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 },
      };
    },
  };
}
