/** What each host sends to a hook, and what it takes back. */
import * as z from 'zod';
import type { HookName, HookOutcome } from '../../api/hooks.ts';
import { shorten } from '../../record/text.ts';
import type { AgentHost } from '../../record/turn.ts';

const text = z.string().optional().catch(undefined);
const Payload = z.object({
  session_id: text,
  sessionId: text,
  conversation_id: text,
  cwd: text,
  workspace_roots: z.array(z.string()).catch([]),
  prompt: text,
  stop_hook_active: z.boolean().catch(false),
  loop_count: z.number().catch(0),
  status: text,
  hook_event_name: text,
  cursor_version: text,
  permission_mode: text,
  timestamp: z.unknown().optional(),
});
type Payload = z.infer<typeof Payload>;

/** Cursor and Copilot also run the hooks in Claude Code's settings. */
function realHost(named: AgentHost, { cursor_version, timestamp, permission_mode }: Payload): AgentHost {
  if (named !== 'claude') return named;
  if (cursor_version) return 'cursor';
  return timestamp !== undefined && !permission_mode ? 'copilot' : named;
}

export function readPayload(json: string, named: AgentHost) {
  const payload = Payload.parse(JSON.parse(json.trim() || '{}'));
  const { conversation_id, session_id, sessionId, cwd, workspace_roots, prompt = '', status = 'completed' } = payload;
  return {
    host: realHost(named, payload),
    conversation: shorten(conversation_id ?? session_id ?? sessionId ?? '', 200),
    folder: cwd || workspace_roots[0] || process.cwd(),
    prompt,
    isInterrupted: status !== 'completed' || ['StopFailure', 'SessionEnd'].includes(payload.hook_event_name ?? ''),
    isRetry: payload.stop_hook_active || payload.loop_count > 0,
  };
}

export function outputFor(host: AgentHost, hook: HookName, { sendBack: reason, message }: HookOutcome): object {
  if (host === 'cursor') return hook === 'start' ? { continue: true } : { followup_message: reason };
  if (reason === undefined) return { systemMessage: message };
  const block = { decision: host === 'gemini' ? 'deny' : 'block', reason };
  // VS Code reads only the nested form, and Copilot's command line only the flat one. Codex refuses any further key.
  return host === 'copilot' ? { ...block, hookSpecificOutput: { hookEventName: 'Stop', ...block } } : block;
}
