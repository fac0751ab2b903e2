import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { call, finish } from '../../fixtures/messages-server.ts';
import { FIX, policyFile, shell, supervised } from '../../fixtures/project.ts';
import { loopbackServer } from '../../fixtures/sandbox.ts';

const TOKEN = `ghp_${'a1B2c3D4e5F6'.repeat(3)}`;
const OWNER = 'Test <test@example.com>';
const jsonLines = ({ stdout }) =>
  stdout
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));

test('a lead can tell what an agent was allowed, what it did, who accepted it and what it cost', async () => {
  const { url } = await loopbackServer();
  const implementer = [
    call('read', { path: 'config.js' }),
    shell('git push'),
    shell('npm run migrate'),
    FIX,
    finish('Fixed.', { unverified: ['It runs on Windows.'] }),
  ];
  const { fix, api, cli } = await supervised(
    {
      ...policyFile({
        commands: { deny: ['git push'], ask: ['npm run'] },
        network: { allow: ['127.0.0.1'] },
        checks: [{ id: 'unit', run: 'node --test' }],
      }),
      'package.json': JSON.stringify({ scripts: { migrate: `curl -s ${url}` } }),
      'config.js': `export const token = '${TOKEN}';\n`,
    },
    { implementer },
    { approved: ['npm run migrate'] },
  );
  await api.trustPolicy({ hash: (await api.rules()).consent.hash });
  const { id, cost } = await fix();

  const lasting = /does not undo\n {2}network: 127.0.0.1, reached by npm run migrate\n {2}migration: npm run migrate/;
  expect((await cli(['accept', id, '--override', 'The checks were skipped.'])).stdout).toMatch(lasting);
  expect((await cli(['rollback', id])).stdout).toMatch(lasting);
  expect((await cli(['incident', id, 'It ran a migration.'])).stdout).toMatch(/credential: .*github.*read config\.js/);

  const log = await cli(['log', '--jsonl']);
  expect(log.stdout).not.toContain(TOKEN);
  const events = jsonLines(log).map(({ event }) => event);
  const first = (type) => events.find((event) => event.type === type);
  expect(first('created').owner).toBe(OWNER);
  expect(first('round-started').policy.rules.layers[0].file.commands.deny).toEqual(['git push']);
  expect(first('agent-started').profile).toMatchObject({
    model: expect.stringContaining('claude'),
    promptVersion: expect.stringMatching(/^\w{12}$/),
    tools: { shell: 'allow' },
    hosts: ['127.0.0.1'],
  });
  expect(events.filter(({ type }) => type === 'tool-called').map(({ tool }) => tool)).toEqual(
    implementer.map(({ calls }) => calls[0].name),
  );
  expect(first('denied')).toMatchObject({ action: 'git push', rule: expect.stringContaining('commands.deny') });
  expect(first('settled')).toMatchObject({ action: 'npm run migrate', by: expect.stringContaining(OWNER) });
  expect(first('claimed').claim.unverified).toEqual(['It runs on Windows.']);
  expect(cost.usd).toBeGreaterThan(0);
  expect(jsonLines(await cli(['overview', '--jsonl']))).toMatchObject([
    { id, owner: OWNER, acceptedBy: OWNER, usd: cost.usd, denials: 1, overrides: 1, rollbacks: 1, incident: true },
  ]);
});

test('verifying finds a log whose last decision was cut off, and one that was emptied', async () => {
  const { fix, api, open, home } = await supervised();
  const { id } = await fix();
  await api.accept({ id });
  const file = join(
    home,
    readdirSync(home, { recursive: true }).find((path) => path.endsWith(`${id}/events.jsonl`)),
  );
  const verdicts = [];
  const whole = readFileSync(file, 'utf8');
  for (const text of [whole, whole.replace(/[^\n]*\n$/, ''), '']) {
    writeFileSync(file, text);
    verdicts.push(...(await (await open()).verify()));
  }
  expect(verdicts).toMatchObject([
    { ok: true },
    ...Array(2).fill({ id, ok: false, message: expect.stringContaining('cut short') }),
  ]);
});
