import * as vscode from 'vscode';
import { type Finding, Severity } from '../../record/finding.ts';
import type { Task } from '../../record/task.ts';
import { FINDING_STATES, type FindingFilter, stateOf } from '../../task/views/files.ts';
import { plain } from '../notify.ts';

/** Offers only what some finding has. Undefined if the person cancels. */
export async function pickFilter({ findings }: Task, now: FindingFilter): Promise<FindingFilter | undefined> {
  const group = (key: keyof FindingFilter, label: string, all: readonly string[], of: (one: Finding) => string[]) => [
    { label, kind: vscode.QuickPickItemKind.Separator, key, value: '' },
    ...all.flatMap((value) => {
      const [total, picked] = [
        findings.filter((one) => of(one).includes(value)).length,
        now[key].some((one) => one === value),
      ];
      return total > 0 || picked ? { label: plain(value), description: String(total), picked, key, value } : [];
    }),
  ];
  const items = [
    ...group('severities', 'Severity', Severity.options, ({ severity }) => [severity]),
    ...group('lenses', 'Lens', [...new Set(findings.flatMap(({ lenses }) => lenses))], ({ lenses }) => lenses),
    ...group('states', 'Status', FINDING_STATES, (one) => [stateOf(one)]),
  ];
  const picked = await vscode.window.showQuickPick(items, {
    title: 'Filter Findings',
    placeHolder: 'With nothing ticked, all files and open findings are shown',
    canPickMany: true,
  });
  const valuesOf = (key: keyof FindingFilter) => picked!.filter((item) => item.key === key).map(({ value }) => value);
  return (
    picked &&
    ({ severities: valuesOf('severities'), lenses: valuesOf('lenses'), states: valuesOf('states') } as FindingFilter)
  );
}
