import { costOf, type Model } from '../models/model.ts';
import { type Estimate, totalTokens, type Usage } from '../record/budget.ts';
import type { FileDiff } from '../record/change.ts';
import { MOST_PASSES, PASS_CHARACTERS } from './model/diff-passes.ts';

// What a conversation is assumed to take. These are round figures, not measurements of any one model.
const CHARACTERS_PER_TOKEN = 3.5;
const FIXED_TOKENS = 2000;
const READ_TOKENS_PER_TURN = 1500;
const OUTPUT_TOKENS_PER_TURN = 600;
const LENS_TURNS = 4;
export const CHALLENGE_TURNS = 6;
/** The line numbers and the mark before each line of the diff. */
export const ROW_CHARACTERS = 10;

export function conversation(diffCharacters: number, turns: number): Usage {
  const opening = FIXED_TOKENS + diffCharacters / CHARACTERS_PER_TOKEN;
  const step = READ_TOKENS_PER_TURN + OUTPUT_TOKENS_PER_TURN;
  const later = turns - 1;
  return {
    input: 0,
    cacheWrite: opening + later * step,
    cacheRead: later * opening + (later * (later - 1) * step) / 2,
    output: turns * OUTPUT_TOKENS_PER_TURN,
  };
}

/** What `lenses` model lenses will cost on these diffs. */
export function estimateCost(diffs: FileDiff[], lenses: number, reviewer: Model, challenger: Model): Estimate {
  const lines = diffs.flatMap(({ hunks }) => hunks.flatMap((hunk) => hunk.lines));
  const characters = lines.reduce((sum, { text }) => sum + text.length + ROW_CHARACTERS, 0);
  const passes = Math.min(MOST_PASSES, Math.ceil(characters / PASS_CHARACTERS));
  const perPass = Math.min(PASS_CHARACTERS, characters / (passes || 1));
  const priced = (usage: Usage, times: number, { price }: Model) => ({
    tokens: Math.round(totalTokens(usage) * times),
    usd: price && costOf(usage, price) * times,
  });
  return {
    ...priced(conversation(perPass, LENS_TURNS), passes * lenses, reviewer),
    perChallenge: priced(conversation(perPass / (diffs.length || 1), CHALLENGE_TURNS), 1, challenger),
  };
}
