import { existsSync } from 'node:fs';
import { join } from 'node:path';
import * as vscode from 'vscode';
import { POLICY_PATH } from '../../policy/policy.ts';
import type { Permission } from '../../record/agent.ts';
import { doctor } from '../../supervisor/doctor.ts';
import type { Supervisor } from '../../supervisor/supervisor.ts';
import type { Editor } from '../editor.ts';
import { askText, busy } from '../notify.ts';

const RULINGS: Record<Permission, string> = { allow: 'Allowed', ask: 'Asks you first', deny: 'Denied' };

/** Opens the policy, writing a starter first if there is none. */
export async function createPolicy(supervisor: Supervisor): Promise<void> {
  const existing = join(supervisor.root, POLICY_PATH);
  const file = existsSync(existing) ? existing : await supervisor.createPolicy();
  await vscode.window.showTextDocument(vscode.Uri.file(file));
}

export async function explainCommand(supervisor: Supervisor): Promise<void> {
  const command = await askText({
    title: 'Explain a Command',
    prompt: 'What the saved policy would do if the implementer ran this. Nothing is run.',
    placeHolder: 'npm test && git push',
    required: 'Give a command.',
  });
  if (!command) return;
  const { permission, rule, parts } = await busy('Countersign: reading the policy', () => supervisor.explain(command));
  const lines = parts.map((part) => `${part.text}\n${RULINGS[part.permission]}: ${part.rule}`);
  const detail = parts.length > 1 ? lines.join('\n\n') : rule;
  await vscode.window.showInformationMessage(`${RULINGS[permission]}: ${command}`, { modal: true, detail });
}

/** The report is in an output channel, where the commands that mend a fault can be copied. */
export async function runDoctor({ assets, repositories }: Editor, output: vscode.OutputChannel): Promise<void> {
  const results = await busy('Countersign: testing the sandbox', () => doctor(assets));
  await repositories.refresh();
  const lines = results.map(
    ({ name, ok, detail, fix }) => `${ok ? 'OK    ' : 'FAILS '} ${name}: ${detail}${fix ? `\n       ${fix}` : ''}\n`,
  );
  if (repositories.problem) lines.push(`FAILS  Workspace: ${repositories.problem.message}\n`);
  output.replace(lines.join(''));
  output.show();
}
