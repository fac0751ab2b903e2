import { existsSync } from 'node:fs';
import * as vscode from 'vscode';
import type { Api } from '../../api/client.ts';
import { checkoutUri } from '../checkout-paths.ts';
import type { Editor } from '../editor.ts';
import { busy } from '../notify.ts';

/** Opens the policy, writing a starter first if there is none. */
export async function createPolicy(api: Api): Promise<void> {
  const uri = checkoutUri(api.root, '.countersign/policy.json');
  if (!existsSync(uri.fsPath)) await api.createPolicy();
  await vscode.window.showTextDocument(uri);
}

/** The report is in an output channel, where the commands that mend a fault can be copied. */
export async function runDoctor({ repositories }: Editor, output: vscode.OutputChannel): Promise<void> {
  const results = await busy('Countersign: trying the sandbox and a task', () => repositories.core().doctor());
  await repositories.refresh();
  for (const { root } of await repositories.all()) results.push(...(await repositories.core().examineHooks(root)));
  const lines = results.map(
    ({ name, ok, detail, fix }) => `${ok ? 'OK    ' : 'FAILS '} ${name}: ${detail}${fix ? `\n       ${fix}` : ''}\n`,
  );
  if (repositories.problem) lines.push(`FAILS  Workspace: ${repositories.problem.message}\n`);
  output.replace(lines.join(''));
  output.show();
}
