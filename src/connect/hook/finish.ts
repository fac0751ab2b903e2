import type { HookOutcome } from '../../api/hooks.ts';
import type { Conversation } from '../../record/turn.ts';
import { openAsAgent } from '../agent-api.ts';

/** When `deadline` fires the checks are stopped, and the turn is recorded as incomplete. */
export async function finishHook(root: string, which: Conversation, deadline: AbortSignal): Promise<HookOutcome> {
  const api = await openAsAgent(root);
  deadline.addEventListener('abort', () => void api.close());
  try {
    return await api.finishTurn(which);
  } finally {
    await api.close();
  }
}
