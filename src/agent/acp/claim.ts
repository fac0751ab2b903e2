import type { Claim } from '../../record/agent.ts';
import { shorten } from '../../record/text.ts';

const LONGEST_SUMMARY = 4000;
const DEPENDENCY = /^[^\w\r\n]{0,20}Dependency [`*]*([^\s`*]+)[`*]*:[`*]* +(.+)$/gim;

/** An outside agent has no `finish` tool, so its claim is read from its last words, in the form that prompt.md asks for. */
export function claimOf(words: string): Claim {
  return {
    summary: shorten(words, LONGEST_SUMMARY),
    unverified: [],
    dependencies: [...words.matchAll(DEPENDENCY)].map(([, name = '', reason = '']) => ({ name, reason })),
  };
}
