import * as vscode from 'vscode';
import type { Brief } from '../../record/brief.ts';
import { messageOf } from '../../record/failure.ts';
import type { PermissionRow, RolePermissions } from '../../record/permissions.ts';
import { nameSome } from '../../record/text.ts';
import { plain, reportingFailures } from '../notify.ts';
import { type Draft, scopeText } from './draft.ts';
import { FIELDS } from './fields.ts';

interface Item extends vscode.QuickPickItem {
  edit?: (draft: Draft) => Promise<unknown>;
}

const START: Item = { label: '$(play) Start' };
const separator = (label: string): Item => ({ label, kind: vscode.QuickPickItemKind.Separator });

/** Every part of the brief as a row to change, and below them what each agent may then do. */
export async function editBrief(draft: Draft): Promise<'start' | 'goal' | undefined> {
  for (;;) {
    const goal: Item = { label: '$(comment) Goal', description: plain(draft.brief.goal) };
    const items = itemsOf(draft).then((rows) => [START, separator('Brief'), goal, ...rows]);
    const options = {
      title: plain(`${draft.title}: Brief`),
      placeHolder: 'Change a part, or start',
      ignoreFocusOut: true,
    };
    const picked = await vscode.window.showQuickPick(items, options);
    if (!picked) return undefined;
    if (picked === START || picked === goal) return picked === START ? 'start' : 'goal';
    await reportingFailures(() => picked.edit?.(draft));
  }
}

async function itemsOf(draft: Draft): Promise<Item[]> {
  const plan = await draft.plan;
  const fields = FIELDS.filter(({ applies }) => applies?.(draft) ?? true).map(async ({ icon, name, text, edit }) => {
    return { label: `$(${icon}) ${name}`, description: plain(await text(draft, plan)), edit };
  });
  return [...(await Promise.all(fields)), separator('What each agent may do'), ...(await roleItems(draft))];
}

/** A brief that the policy refuses shows its fault here, where it can be mended. */
async function roleItems({ api, brief, kind }: Draft): Promise<Item[]> {
  try {
    const { roles } = await api.permissions({ brief });
    return roles
      .filter(({ role }) => (role === 'implementer' ? kind === 'fix' : !brief.noModel))
      .map((role) => roleItem(role, brief));
  } catch (error) {
    return [{ label: '$(error) This brief cannot run', detail: plain(messageOf(error)) }];
  }
}

const ACTS = { tools: 'Use', reads: 'Read', writes: 'Write', commands: 'Run', hosts: 'Reach' } as const;
const MARKS = { allow: '$(check) Allowed', ask: '$(question) Asks', deny: '$(circle-slash) Denied' };

/** The last row of a list is for what no other row names. Only the implementer has a shell, or any file to write. */
function summaryOf({ role, tools, commands, hosts }: RolePermissions, brief: Brief): string {
  const usable = (rows: PermissionRow[]) => rows.filter(({ permission }) => permission !== 'deny');
  const named = ({ subject, permission }: PermissionRow) => subject + (permission === 'ask' ? ' (asks)' : '');
  const reachable = usable(hosts).map(named);
  const network = reachable.length ? `reaches ${nameSome(reachable, 2)}` : 'no network';
  if (role !== 'implementer') return `writes nothing · ${network} · tools: ${usable(tools).map(named).join(', ')}`;
  const shell = usable(tools).some(({ subject }) => subject === 'shell');
  const unlisted = { allow: 'runs commands', ask: 'asks before unlisted commands', deny: 'runs only listed commands' };
  const limited = brief.scope.length ? scopeText(brief) : 'what the policy allows';
  return `writes ${limited} · ${network} · ${shell ? unlisted[commands.at(-1)!.permission] : 'runs no command'}`;
}

function roleItem(permissions: RolePermissions, brief: Brief): Item {
  const { role } = permissions;
  const rules = Object.entries(ACTS).flatMap(([list, verb]) => [
    separator(verb),
    ...permissions[list as keyof typeof ACTS].map(({ subject, permission, rule }) => ({
      label: `${MARKS[permission]}: ${plain(subject)}`,
      description: plain(rule),
    })),
  ]);
  return {
    label: `$(shield) The ${role}`,
    detail: plain(summaryOf(permissions, brief)),
    edit: async () =>
      vscode.window.showQuickPick(rules, { title: `What the ${role} may do`, matchOnDescription: true }),
  };
}
