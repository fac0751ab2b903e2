import { expect, test } from 'vitest';
import { Brief } from '../../../src/record/brief.ts';
import { modelsFor } from '../../../src/supervisor/rounds/models.ts';

const PEERS = { small: 'large', large: 'small' };

/** Each role's `provider/model`, in the order implementer, reviewer, challenger. */
async function chosen(brief, { defaults = {}, implement = true } = {}) {
  const host = {
    modelChoices: () => defaults,
    model: async ({ provider = 'anthropic', model: id = 'small' }) => ({ endpoint: provider, id, peer: PEERS[id] }),
  };
  const models = await modelsFor(host, { brief: Brief.parse({ goal: 'g', ...brief }), implement, replay: false });
  return Object.values(models).map((model) => model && `${model.endpoint}/${model.id}`);
}

test('the challenger is another model than the implementer, unless the person names it', async () => {
  expect(await chosen({})).toEqual(['anthropic/small', 'anthropic/small', 'anthropic/large']);
  expect(await chosen({ roles: { implementer: { model: 'large' } } })).toEqual([
    'anthropic/large',
    'anthropic/small',
    'anthropic/small',
  ]);
  expect(await chosen({ model: 'small' })).toEqual(Array(3).fill('anthropic/small'));
});

test('with no built-in implementer, the challenger differs from the reviewer', async () => {
  expect(await chosen({}, { implement: false })).toEqual([undefined, 'anthropic/small', 'anthropic/large']);
});

test('a role that does not work opens no model', async () => {
  expect(await chosen({ noModel: true })).toEqual(['anthropic/small', undefined, undefined]);
  expect(await chosen({ noModel: true, agent: { command: 'true' } })).toEqual([undefined, undefined, undefined]);
});

test("a role's choice beats the brief's, which beats the user's, and a model stays with its provider", async () => {
  const defaults = { provider: 'vscode', model: 'mine', roles: { challenger: { model: 'critic' } } };
  expect(await chosen({}, { defaults })).toEqual(['vscode/mine', 'vscode/mine', 'vscode/critic']);
  expect(await chosen({ roles: { reviewer: { provider: 'openai' } } }, { defaults })).toEqual([
    'vscode/mine',
    'openai/small',
    'vscode/critic',
  ]);
  const brief = { provider: 'openai', model: 'all', roles: { implementer: { model: 'one' } } };
  expect(await chosen(brief, { defaults })).toEqual(['openai/one', 'openai/all', 'openai/all']);
});
