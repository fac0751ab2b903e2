/** What a hook needs before it knows whether anything has changed. The table of commands takes longer to load than that. */
export {
  type HookName,
  type HookOutcome,
  inConversation,
  noteFired,
  noteStart,
  noteStop,
} from '../supervisor/turns/hooks.ts';
export { openWorkspace } from '../workspace/workspace.ts';
