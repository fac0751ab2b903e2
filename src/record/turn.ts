import * as z from 'zod';
import { RepoPath } from './path.ts';

/** The agents that can be connected: each works in the user's own checkout, and calls our hooks. */
export const AgentHost = z.enum(['claude', 'codex', 'gemini', 'cursor', 'copilot']);
export type AgentHost = z.infer<typeof AgentHost>;

export const HOST_TITLES: Record<AgentHost, string> = {
  claude: 'Claude Code',
  codex: 'Codex',
  gemini: 'Gemini CLI',
  cursor: 'Cursor',
  copilot: 'Copilot',
};

/** One chat with such an agent, by the id that its host gives it. */
export const Conversation = z.object({ host: AgentHost, conversation: z.string() });
export type Conversation = z.infer<typeof Conversation>;

export const isSameConversation = (one: Conversation, other: Conversation | null) =>
  one.host === other?.host && one.conversation === other.conversation;

export const Turn = Conversation.extend({
  /** Untracked files and their folders that fewer could read than a new one, when the turn began. A tree does not hold that. */
  privateFiles: z.array(RepoPath),
});
export type Turn = z.infer<typeof Turn>;

/** This variable is set for our own agents, whose hooks must not start a review within a review. */
export const IN_SCRATCH = 'COUNTERSIGN_SCRATCH';

/** A watcher gives this in place of a task's id when a turn begins or stops. */
export const OPEN_TURNS = 'open turns';

/** What is said of the policy wherever it is shown. */
export const TURN_CAVEAT =
  "For a connected agent, the rules on files and risks judge each turn's diff afterwards. Its commands, reads and network in your own checkout are its host's to limit, not Countersign's.";
