import { realpathSync } from 'node:fs';
import { relative, resolve, sep } from 'node:path';
import type { ToolCallUpdate } from '@agentclientprotocol/sdk';
import * as z from 'zod';
import { judgeCommand } from '../../policy/command.ts';
import { judgeHost, judgePath, judgeTool, type Ruling, UNRESTRICTED } from '../../policy/judge.ts';
import { strictest } from '../../policy/layers.ts';
import { quote } from '../../record/text.ts';
import { seenPath } from '../../sandbox/place.ts';
import { isWithin } from '../../sandbox/user-files.ts';
import type { Actor } from '../session.ts';
import type { Workbench } from '../workbench.ts';

/** A call of the agent's, in the words of our own tools. */
export interface Judged {
  tool: string;
  summary: string;
  /** As a question spells it. */
  action: string;
  ruling: Ruling;
}

/** The protocol leaves a call's input to the agent. These are the names that agents use. */
const Input = z
  .object({
    command: z.union([z.string(), z.array(z.string()).transform((words) => words.map(quote).join(' '))]),
    url: z.url(),
  })
  .partial()
  .catch({});

const unclear = (what: string): Ruling => ({ permission: 'ask', rule: `the agent does not say ${what}` });

export function judgeCall(
  call: ToolCallUpdate,
  { role, session: { policy } }: Actor,
  { place, checks, sandbox }: Workbench,
  commandInTitle = false,
): Judged {
  const title = call.title ?? '';
  const input = Input.parse(call.rawInput);
  const judged = (tool: string, summary: string, ...rulings: Ruling[]): Judged => ({
    tool,
    summary,
    action: tool === 'shell' ? summary : `${tool} ${summary}`,
    ruling: strictest(rulings) ?? UNRESTRICTED,
  });
  const onFiles = (tool: string, access: 'read' | 'write') => {
    const paths = pathsOf(call, seenPath(place));
    // The sandbox gives it this folder too, and nothing there is part of the change.
    const temps = [realpathSync(place.temp), ...(sandbox.canMount ? ['/tmp'] : [])];
    const isTemporary = (path: string) =>
      path.startsWith('../') && temps.some((temp) => isWithin(resolve(seenPath(place), path), temp));
    const rulings = paths.filter((path) => !isTemporary(path)).map((path) => judgePath(policy, role, access, path));
    if (access === 'write' && !paths.length) rulings.push(unclear('which file it changes'));
    return judged(tool, paths.join(', ') || title, judgeTool(policy, role, tool), ...rulings);
  };
  // Codex calls a command that only reads a read.
  switch (input.command && (call.kind === 'read' || call.kind === 'search') ? 'execute' : call.kind) {
    case 'execute': {
      const command = input.command ?? (commandInTitle ? title : undefined);
      if (!command) return judged('shell', title, judgeTool(policy, role, 'shell'), unclear('which command it runs'));
      return judged('shell', command, judgeCommand({ ...policy, checks }, role, command, sandbox.status));
    }
    case 'read':
    case 'search':
      return onFiles(call.kind === 'search' ? 'search' : 'read', 'read');
    case 'edit':
    case 'move': {
      const whole = call.content?.some((part) => part.type === 'diff' && typeof part.oldText !== 'string');
      return onFiles(whole ? 'write' : 'edit', 'write');
    }
    case 'delete':
      return onFiles('delete', 'write');
    case 'fetch':
      if (!input.url) return judged('fetch', title, unclear('which host it reaches'));
      return judged('fetch', input.url, judgeHost(policy, role, new URL(input.url).hostname));
    case 'think':
      return judged('think', title);
    case 'switch_mode':
      return judged('switch', title, { permission: 'deny', rule: 'the built-in rule that an agent keeps its mode' });
    default:
      return judged('use', title, unclear('what this tool does'));
  }
}

/** Relative to the scratch, so one outside it begins with `..`, which the policy denies. */
function pathOf(file: string, root: string): string {
  return relative(root, resolve(root, file)).split(sep).join('/');
}

function pathsOf({ locations, content }: ToolCallUpdate, dir: string): string[] {
  const named = [...(locations ?? []), ...(content ?? []).filter((part) => part.type === 'diff')];
  return [...new Set(named.map(({ path }) => pathOf(path, dir)))].filter(Boolean);
}
