import * as vscode from 'vscode';
import { messageOf } from '../../record/failure.ts';
import type { PermissionRow, RolePermissions } from '../../record/permissions.ts';
import { nameSome } from '../../record/text.ts';
import { plain, reportingFailures } from '../notify.ts';
import type { Draft } from './draft.ts';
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
async function roleItems({ supervisor, brief, kind }: Draft): Promise<Item[]> {
  try {
    const { roles } = await supervisor.permissions(brief);
    return roles.filter(({ role }) => (role === 'implementer' ? kind === 'fix' : !brief.noModel)).map(roleItem);
  } catch (error) {
    return [{ label: '$(error) This brief cannot run', detail: plain(messageOf(error)) }];
  }
}

const ACTS = { tools: 'Use', reads: 'Read', writes: 'Write', commands: 'Run', hosts: 'Reach' } as const;
const MARKS = { allow: '$(check) Allowed', ask: '$(question) Asks', deny: '$(circle-slash) Denied' };

function roleItem(permissions: RolePermissions): Item {
  const allowed = (rows: PermissionRow[], verb: string, none: string) => {
    const subjects = rows.filter(({ permission }) => permission === 'allow').map(({ subject }) => subject);
    if (subjects.length) return `${verb} ${nameSome(subjects, 2)}`;
    return rows.some(({ permission }) => permission === 'ask') ? `${verb} only what you approve` : none;
  };
  const { role, writes, commands, hosts } = permissions;
  const summary = [
    allowed(writes, 'writes', 'writes nothing'),
    allowed(commands, 'runs', 'runs no command'),
    allowed(hosts, 'reaches', 'no network'),
  ];
  const rules = Object.entries(ACTS).flatMap(([list, verb]) => [
    separator(verb),
    ...permissions[list as keyof typeof ACTS].map(({ subject, permission, rule }) => ({
      label: `${MARKS[permission]}: ${plain(subject)}`,
      description: plain(rule),
    })),
  ]);
  return {
    label: `$(shield) The ${role}`,
    description: plain(summary.join(' · ')),
    edit: async () =>
      vscode.window.showQuickPick(rules, { title: `What the ${role} may do`, matchOnDescription: true }),
  };
}
