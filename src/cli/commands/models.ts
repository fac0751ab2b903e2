import type { Command } from 'commander';
import { stateHome } from '../../base/state-home.ts';
import { pricesFile, priceText } from '../../models/prices.ts';
import { HTTP_PROVIDERS } from '../../models/providers.ts';
import type { Provider } from '../../record/model-choice.ts';
import { TALLIES } from '../../record/lens-stats.ts';
import type { Api } from '../../api/client.ts';
import { withApi } from '../host.ts';
import { providerOption } from '../model-options.ts';
import { connectionFor } from '../models.ts';
import { table } from '../render/table.ts';
import { answer } from '../terminal.ts';

async function listModels(options: { provider?: Provider }): Promise<void> {
  const { provider, connection } = await connectionFor(options.provider);
  const models = await HTTP_PROVIDERS[provider].offers(connection);
  const file = pricesFile(stateHome());
  const rows = models.map(({ id, price, note }) => [id, priceText(price), note ?? '']);
  const list = rows.length ? table(rows) : 'The endpoint offers no chat model.';
  answer({ provider, models, pricesFile: file }, `${list}\n\nYour own prices go in ${file}`);
}

async function listLenses(api: Api): Promise<void> {
  const [lenses, records] = await Promise.all([api.lenses(), api.lensStats()]);
  const rows = records.map((record) => [record.lens, record.model ?? '', ...TALLIES.map((key) => record[key])]);
  const heading = ['lens', 'model', ...TALLIES].map((word) => word.toUpperCase());
  const offer = table(lenses.map(({ id, about }) => [id, about]));
  answer(
    { lenses, records },
    `${offer}\n\n${rows.length ? table([heading, ...rows]) : 'No lens has raised a finding here yet.'}`,
  );
}

export function addModelCommands(program: Command): void {
  program
    .command('models')
    .description('list the models that the endpoint offers, with their prices')
    .addOption(providerOption('--provider <name>', 'whose models (default: the one whose variables are set)'))
    .action(listModels);

  program
    .command('lenses')
    .description('list the model lenses, and how each lens has fared in this workspace')
    .action(() => withApi(listLenses));
}
