import assert from 'node:assert/strict';
import * as vscode from 'vscode';
import { editorModel } from '../../src/extension/models/language-model.ts';
import { startChatServer } from '../fixtures/chat-server.ts';
import { proxyTo } from '../fixtures/loopback.ts';
import { call, report, startMessagesServer } from '../fixtures/messages-server.ts';
import { ask, HELLO, MODEL_CONTRACT } from '../fixtures/model-contract.ts';
import { until } from './until.ts';

const MODELS = [{ id: 'other' }, { id: 'gpt-9' }, { id: 'sonnet-9' }, { id: 'sonnet-10', toolCalling: false }];
const SETTINGS = ['provider', 'model', 'roles', 'openai.baseUrl'];
const CLOUD_SETTINGS = ['bedrock.region'];

const run = (command) => vscode.commands.executeCommand(`countersign.${command}`);
const configuration = () => vscode.workspace.getConfiguration('countersign');

/** Has the provider extension offer `models`, whose turns are scripted. Gives the requests that reach them. */
async function offer(models, turns = []) {
  const requests = [];
  const provider = await vscode.extensions.getExtension('countersign-tests.model-provider').activate();
  provider.offer(models, (request) => {
    requests.push(request);
    const turn = typeof turns === 'function' ? turns : turns[requests.length - 1];
    return typeof turn === 'function' ? turn(request) : turn;
  });
  await until(async () => (await vscode.lm.selectChatModels()).length === models.length);
  return requests;
}

async function open(turns, options) {
  return { requests: await offer(MODELS, turns), model: await editorModel({ ...options }) };
}

async function reviewed(shop, ...then) {
  const before = (await shop.api.list()).tasks[0]?.id;
  shop.write({ 'src/cart.js': `${shop.read('src/cart.js')}void 0;\n` });
  shop.person.will([/Review My Changes/, true], ...then);
  await run('review');
  return shop.newest(({ id, verdict }) => id !== before && verdict);
}

const CASES = {
  async "the Language Model API keeps the providers' contract"() {
    for (const [name, holds] of Object.entries(MODEL_CONTRACT))
      await holds(open).catch((error) => assert.fail(`${name}: ${error.stack}`));
  },

  async 'the best editor model that can call tools is the default, and another line is its peer'() {
    const { model, requests } = await open([]);
    assert.deepEqual([model.id, model.peer, model.price], ['scripted/sonnet-9', 'scripted/gpt-9', null]);
    await assert.rejects(editorModel({ id: 'scripted/gone' }), { code: 'unknown-model' });
    await assert.rejects(ask(model, { messages: [{ ...HELLO, text: 'x'.repeat(100_000) }] }), { code: 'too-long' });
    assert.equal(requests.length, 0);
  },

  async "with no key, a review uses the editor's model, and a refused consent leaves it incomplete"(shop) {
    await offer(MODELS, ({ messages }) => (messages.length > 2 ? report() : call('read', { path: 'src/cart.js' })));
    const { agents } = await reviewed(shop);
    assert.deepEqual(
      new Set(agents.map(({ model, exit }) => `${model} ${exit}`)),
      new Set(['scripted/sonnet-9 finished']),
    );
    await offer(MODELS, () => ({ status: 403 }));
    const refused = await reviewed(shop);
    assert.deepEqual([refused.verdict, refused.problem.code], ['incomplete', 'consent-refused']);
  },

  async "Copilot's silent vendors are not offered, its cuts are no outages, and its counting is told first"(shop) {
    const copilot = [
      { id: 'sonnet-10', vendor: 'copilotcli' },
      { id: 'sonnet-9' },
      { id: 'sonnet-9', vendor: 'copilot' },
    ];
    await offer(
      copilot,
      ['Response too long.', 'Response got filtered.'].map((message) => ({ status: 500, message })),
    );
    const model = await editorModel({});
    assert.deepEqual(
      [model.id, (await ask(model)).stop, (await ask(model)).stop],
      ['copilot/sonnet-9', 'truncated', 'refused'],
    );

    const requests = await offer(copilot, ({ messages }) =>
      messages.length > 2 ? report() : call('read', { path: 'src/cart.js' }),
    );
    assert.equal((await reviewed(shop, [/counts every step/])).problem.code, 'consent-refused');
    assert.equal(requests.length, 0);
    assert.equal((await reviewed(shop, [/counts every step/, 'Use Copilot'])).problem, null);
    assert.equal((await reviewed(shop)).problem, null);
  },

  async 'Set Up a Model keeps a cloud, its region and its model, whose SDK loads in the editor'(shop) {
    shop.person.will(
      [/What do you have/, 'Bedrock'],
      [/The region/, 'eu-west-1'],
      [/Which model/, 'eu.anthropic.claude-opus'],
    );
    await run('setUpModel');
    assert.deepEqual(
      ['provider', 'bedrock.region', 'model'].map((name) => configuration().get(name)),
      ['bedrock', 'eu-west-1', 'eu.anthropic.claude-opus-5-6'],
    );
  },

  async "requests follow the editor's proxy setting, and a workspace cannot name an endpoint"(shop) {
    const server = await startChatServer([], { key: '' });
    const proxy = await proxyTo(server.url);
    const http = vscode.workspace.getConfiguration('http');
    try {
      await http.update('proxy', proxy.url, true);
      shop.person.will(
        [/What do you have/, 'OpenAI-compatible'],
        [/Which server/, 'Another'],
        [/base URL/, 'http://models.invalid/v1'],
        [/Which model/, 'only'],
      );
      await run('setUpModel');
      assert.deepEqual([configuration().get('model'), proxy.asked], ['only', ['models.invalid:80']]);
      for (const name of ['baseUrl', 'openai.baseUrl', 'agent.command'])
        await assert.rejects(async () => configuration().update(name, server.url, false), /only into User settings/);
    } finally {
      await http.update('proxy', undefined, true);
      proxy.close();
      await server.close();
    }
  },

  async 'a key that was entered for a gateway goes to no other server'(shop) {
    const other = await startMessagesServer();
    try {
      shop.person.will([new RegExp(`Your API key for ${new URL(shop.model.url).host}`), shop.model.key]);
      await run('setApiKey');
      await configuration().update('baseUrl', other.url, true);
      shop.write({ 'src/cart.js': `${shop.read('src/cart.js')}void 0;\n` });
      await run('review');
      assert.match(shop.person.seen.at(-1), /Nothing was sent: your key was entered for/);
      assert.deepEqual([other.requests, shop.model.requests], [[], []]);
    } finally {
      await configuration().update('baseUrl', shop.model.url, true);
      await other.close();
    }
  },

  async 'Set Up a Model tests the key and keeps it out of the settings, and Choose Model sets a role'(shop) {
    const review = ({ messages }) => (messages.length > 2 ? report() : call('read', { path: 'src/cart.js' }));
    const server = await startChatServer(review, { models: [{ id: 'small' }, { id: 'large' }] });
    try {
      const toServer = [
        [/What do you have/, 'OpenAI-compatible'],
        [/Which server/, 'Another'],
        [/base URL/, server.url],
      ];
      shop.person.will(...toServer, [/needs an API key/, 'wrong-dummy-key'], [/rejected the API key/]);
      await run('setUpModel');
      assert.equal(configuration().get('openai.baseUrl'), '');
      shop.person.will(...toServer, [/needs an API key/, server.key], [/Which model/, 'small']);
      await run('setUpModel');
      shop.person.will([/which role/, 'reviewer'], [/Which model/, 'large']);
      await run('chooseModel');
      assert.deepEqual(JSON.parse(JSON.stringify(SETTINGS.map((name) => configuration().get(name)))), [
        'openai',
        'small',
        { reviewer: { provider: 'openai', model: 'large' } },
        server.url,
      ]);
      assert.equal((await reviewed(shop)).problem, null);
      assert.deepEqual(new Set(server.requests.map(({ body }) => body.model)), new Set(['large']));
    } finally {
      await server.close();
    }
  },
};

/** Each runs without the key that the other cases use, and then puts it back. */
export const models = Object.fromEntries(
  Object.entries(CASES).map(([name, check]) => [
    name,
    async (shop) => {
      try {
        await run('clearApiKey');
        await check(shop);
      } finally {
        await offer([]);
        if (configuration().get('provider'))
          for (const setting of [...SETTINGS, ...CLOUD_SETTINGS])
            await configuration().update(setting, undefined, true);
      }
      shop.person.assertDone();
      await run('clearApiKey');
      await shop.setKey();
    },
  ]),
);
