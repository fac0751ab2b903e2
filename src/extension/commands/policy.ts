import { existsSync } from 'node:fs';
import * as vscode from 'vscode';
import type { Api } from '../../api/client.ts';
import { checkoutUri } from '../checkout-paths.ts';

/** Opens the policy, writing a starter first if there is none. */
export async function createPolicy(api: Api): Promise<void> {
  const uri = checkoutUri(api.root, '.countersign/policy.json');
  if (!existsSync(uri.fsPath)) await api.createPolicy();
  await vscode.window.showTextDocument(uri);
}
