import type { Budget } from '../../record/budget.ts';
import type { SandboxStatus } from '../../record/event.ts';
import type { PermissionRow, Permissions, RolePermissions } from '../../record/permissions.ts';
import { section, table } from './table.ts';
import { TURN_CAVEAT } from '../../record/turn.ts';

export function budgetText(budget: Partial<Budget>): string {
  return Object.entries(budget)
    .map(([key, limit]) => `${key} ${limit}`)
    .join(', ');
}

export function sandboxText(need: 'required' | 'preferred', { sandboxed, reason }: SandboxStatus): string {
  return `Sandbox: ${need}. ${sandboxed ? 'It works here.' : `Not sandboxed here. ${reason}`}`;
}

export function filesText(files: string[]): string {
  return files.length ? `In force: ${files.join('; ')}.` : 'There is no policy file, so the defaults apply.';
}

/** Tools under one rule share a row. */
function toolRows(tools: PermissionRow[]): PermissionRow[] {
  const rows = new Map<string, PermissionRow>();
  for (const tool of tools) {
    const earlier = rows.get(tool.rule);
    rows.set(tool.rule, earlier ? { ...tool, subject: `${earlier.subject}, ${tool.subject}` } : tool);
  }
  return [...rows.values()];
}

function roleText({ role, tools, reads, writes, commands, hosts }: RolePermissions): string {
  const lists = { use: toolRows(tools), read: reads, write: writes, run: commands, reach: hosts };
  const rows = Object.entries(lists).flatMap(([verb, list]) =>
    list.map(({ permission, subject, rule }, at) => [at ? '' : verb, permission, `${subject} (${rule})`]),
  );
  return section(`The ${role}`, [table(rows)]);
}

export function renderPermissions(permissions: Permissions): string {
  const { files, roles, sandbox, keptBudget, unenforced, providers, outsideAgents, approvals } = permissions;
  const refused = outsideAgents.map(({ subject, rule }) => `deny ${subject} (${rule})`);
  const overall = [
    filesText(files),
    sandboxText(sandbox.required ? 'required' : 'preferred', sandbox),
    `Budget: ${budgetText(keptBudget)}`,
    ...unenforced,
    `Providers: ${providers ? providers.join(', ') || 'none' : 'any'}`,
    `Outside agents: ${refused.join('; ') || 'any'}. To see what holds for one, add its --agent option.`,
    TURN_CAVEAT,
  ];
  const standing = section('Always allowed by you, until countersign policy forget', approvals);
  return [overall.join('\n'), ...roles.map(roleText), standing].filter(Boolean).join('\n\n');
}
