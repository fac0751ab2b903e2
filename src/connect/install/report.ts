/** What the person is told about a connection, in the terminal and in the editor. */
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { createPatch, OMIT_HEADERS } from 'diff';
import { parse } from 'jsonc-parser';
import type { Api } from '../../api/client.ts';
import { type Diagnosis, examineSandbox } from '../../api/machine.ts';
import { type AgentHost, HOST_TITLES } from '../../record/turn.ts';
import { HOSTS } from '../hosts.ts';
import { connectedHosts, type FileChange } from './connection.ts';

/** With no context, since the rest of a host's settings may hold a key. */
export function patchOf(changes: FileChange[]): string {
  const parts = changes.map(({ file, before, after }) => {
    const what = before === undefined ? 'new' : after === undefined ? 'deleted' : 'changed';
    const patch = createPatch(file, before ?? '', after ?? '', '', '', { context: 0, headerOptions: OMIT_HEADERS });
    return `${file} (${what})\n${patch.replace(/^[@\\].*\n/gm, '')}`;
  });
  return parts.join('\n');
}

export async function afterConnecting(host: AgentHost, assets: string): Promise<string> {
  const fault = (await examineSandbox(assets)).find(({ ok }) => !ok);
  const gain = fault
    ? `can now be rolled back, but its tests cannot run yet. ${fault.detail} ${fault.fix ?? ''}`
    : 'is now checked, and can be rolled back.';
  return `${HOST_TITLES[host]} is connected. Each turn that changes a file ${gain} ${HOSTS[host].next}`;
}

const CLAUDE_SETTINGS = ['.claude/settings.local.json', '.claude/settings.json'];

/** The file in which Claude Code's hooks are switched off. The first that names the key decides. */
async function disabledIn(root: string): Promise<string | undefined> {
  for (const file of CLAUDE_SETTINGS) {
    const text = await readFile(join(root, file), 'utf8').catch(() => '');
    const value = (parse(text) as { disableAllHooks?: unknown } | null | undefined)?.disableAllHooks;
    if (value !== undefined) return value === true ? file : undefined;
  }
  return undefined;
}

/** A row for each host that is connected here, or whose hook has fired. */
export async function examineHooks(api: Api): Promise<Diagnosis[]> {
  const [fired, connected] = [await api.lastFired(), await connectedHosts(api.root)];
  const disabled = await disabledIn(api.root);
  const when = (at: string | undefined) =>
    at ? `last fired at ${at.slice(0, 19).replace('T', ' ')} UTC` : 'has never fired';
  return [...new Set([...connected, ...(Object.keys(fired) as AgentHost[])])].map((host) => {
    const { start, stop } = fired[host] ?? {};
    const isConnected = connected.includes(host);
    if (host === 'claude' && isConnected && disabled)
      return {
        name: HOST_TITLES[host],
        ok: false,
        detail: `${disabled} switches all hooks off.`,
        fix: 'Remove "disableAllHooks" from it.',
      };
    return {
      name: HOST_TITLES[host],
      ok: true,
      detail: `${isConnected ? 'Connected' : 'Not in this project’s settings'}. The start hook ${when(start)}, and the stop hook ${when(stop)}.`,
      fix: isConnected && !(start && stop) ? HOSTS[host].next : null,
    };
  });
}
