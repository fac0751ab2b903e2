import { mkdir, writeFile } from 'node:fs/promises';
import * as vscode from 'vscode';
import { stateHome } from '../../base/state-home.ts';
import type { Offer } from '../../models/model.ts';
import { PRICES_EXAMPLE, pricesFile, priceText } from '../../models/prices.ts';
import { errnoOf, messageOf } from '../../record/failure.ts';
import { type ModelChoice, Provider } from '../../record/model-choice.ts';
import { askText, plain } from '../notify.ts';
import { type Endpoints, PROVIDER_TITLES } from './endpoints.ts';

interface Row extends vscode.QuickPickItem {
  choice?: ModelChoice;
}

/** Some gateways serve models that they do not list. */
function typedRow(provider: Provider, detail?: string): Row[] {
  return provider === 'vscode' ? [] : [{ label: '$(edit) Enter a Model ID…', detail, choice: { provider } }];
}

function rowsOf(provider: Provider, offers: Offer[]): Row[] {
  const rows = offers.map(({ id, name, price, note }) => ({
    label: plain(name ?? id),
    description: plain([name && id, priceText(price), note].filter(Boolean).join(' · ')),
    choice: { provider, model: id },
  }));
  return [...rows, ...typedRow(provider)];
}

async function pickRow(title: string, rows: Row[] | Promise<Row[]>): Promise<ModelChoice | undefined> {
  const options = { title, placeHolder: 'Which model?', matchOnDescription: true, ignoreFocusOut: true };
  const choice = (await vscode.window.showQuickPick(rows, options))?.choice;
  if (!choice || choice.model) return choice;
  const prompt = 'The ID of a model, as the endpoint spells it.';
  const model = await askText({ title, prompt, required: 'Type an ID, or press Escape.' });
  return model ? { ...choice, model } : undefined;
}

export function pickAmong(title: string, provider: Provider, offers: Offer[]): Promise<ModelChoice | undefined> {
  return pickRow(title, rowsOf(provider, offers));
}

/** Among all that the user's endpoints offer now. One that does not answer is shown with the reason. */
export function pickModel(title: string, endpoints: Endpoints): Promise<ModelChoice | undefined> {
  const sections = Provider.options.map(async (provider): Promise<Row[]> => {
    if (!(await endpoints.isSetUp(provider))) return [];
    const rows = await endpoints.offers(provider).then(
      (offers) => rowsOf(provider, offers),
      (error: unknown) => typedRow(provider, plain(messageOf(error))),
    );
    return [{ label: PROVIDER_TITLES[provider], kind: vscode.QuickPickItemKind.Separator }, ...rows];
  });
  return pickRow(
    title,
    Promise.all(sections).then((all) => all.flat()),
  );
}

/** Opens the user's prices, which the command line reads too. */
export async function editPrices(): Promise<void> {
  const file = pricesFile(stateHome());
  const starter = `// Dollars per million tokens, by model ID. "cacheRead" and "cacheWrite" default to "input".\n{\n  // ${PRICES_EXAMPLE}\n}\n`;
  await mkdir(stateHome(), { recursive: true, mode: 0o700 });
  await writeFile(file, starter, { flag: 'wx' }).catch((error: unknown) => {
    if (errnoOf(error) !== 'EEXIST') throw error;
  });
  await vscode.window.showTextDocument(vscode.Uri.file(file));
}
