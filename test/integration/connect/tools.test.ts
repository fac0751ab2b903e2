import { copyFileSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { expect, onTestFinished, test } from 'vitest';
import * as z from 'zod';
import manifest from '../../../package.json';
import { AGENT_TOOLS } from '../../../src/connect/tools.ts';
import { policyFile } from '../../fixtures/project.ts';
import { BROKEN, connected } from '../../fixtures/turns.ts';

test('an MCP client starts a check and reads its findings and their evidence, but nothing hidden', async () => {
  const { cli, read, write, root, env, server, api } = await connected({ '.env': 'MODE=old\n' });
  await cli(['connect', 'claude']);
  const client = new Client({ name: 'test', version: '1' });
  await client.connect(
    new StdioClientTransport({ ...JSON.parse(read('.mcp.json')).mcpServers.countersign, cwd: root, env }),
  );
  onTestFinished(() => client.close());
  const call = (name, input) => client.callTool({ name, arguments: input });
  const answer = async (name, input) => JSON.parse((await call(name, input)).content[0].text);
  expect((await client.listTools()).tools.map(({ name }) => name)).toEqual([
    'start_check',
    'get_check',
    'read_evidence',
    'list_checks',
  ]);

  write({ 'src/add.js': BROKEN, '.env': 'MODE=new\n' });
  let check = await answer('start_check', {});
  while (check.running) check = await answer('get_check', { id: check.id });
  const { id, verdict, findings } = check;
  expect([verdict, findings.filter(({ path }) => path === '.env'), server.requests]).toEqual(['blocked', [], []]);
  const { citations } = findings.find(({ title }) => title.includes('adds two'));
  const pages = await Promise.all(citations.map(({ evidence }) => answer('read_evidence', { id, evidence })));
  expect(JSON.stringify(pages)).toContain('2 == 3');
  expect(await answer('list_checks', {})).toMatchObject([{ id, verdict }]);

  const hidden = (await api.show({ id })).evidence.find(({ path }) => path === '.env');
  expect(await call('read_evidence', { id, evidence: hidden.id })).toMatchObject({
    isError: true,
    content: [{ text: expect.stringContaining('kept from agents') }],
  });
  expect(await call('start_check', { checks: ['touch it'] })).toMatchObject({ isError: true });
});

test("the editor's agent is offered the same tools", () => {
  expect(manifest.contributes.languageModelTools).toMatchObject(
    AGENT_TOOLS.map(({ name, description, input }) => {
      const { $schema: _, ...inputSchema } = z.toJSONSchema(input);
      return { name: `countersign_${name}`, modelDescription: description, inputSchema };
    }),
  );
});

async function withReviewer(files) {
  const opened = await connected(files);
  const bin = join(opened.folder, 'node_modules/bin');
  mkdirSync(bin, { recursive: true });
  copyFileSync(join(import.meta.dirname, '../../fixtures/acp-reviewer.mjs'), join(bin, 'agent.mjs'));
  writeFileSync(join(bin, 'codex-acp'), `#!/bin/sh\nexec node ${bin}/agent.mjs\n`, { mode: 0o755 });
  const env = { PATH: `${bin}:${process.env.PATH}`, ANTHROPIC_API_KEY: '', CODEX_API_KEY: 'dummy-key-of-the-reviewer' };
  opened.write({ 'src/add.js': BROKEN });
  const review = async (goal, ...more) =>
    (
      await opened.cli(['review', '--goal', goal, '--reviewer-agent', 'codex', '--no-checks', '--json', ...more], {
        env,
      })
    ).json;
  return { ...opened, review };
}

const APPROVE = ['--approve', 'run Codex'];

test('an outside agent plays the lens and the challenger with no key, and its citations are verified', async () => {
  const { review, server, stored } = await withReviewer();
  expect((await review('Add')).problem.code).toBe('agent-not-approved');
  const task = await review('Add', ...APPROVE);
  expect(task).toMatchObject({ verdict: 'blocked', cost: { usd: null }, effects: [{ kind: 'credential' }] });
  expect(task.findings).toMatchObject([
    {
      title: 'It multiplies',
      grade: 'cited',
      model: 'Codex',
      challenge: { outcome: 'upheld', reason: 'I saw no file, and was refused.' },
    },
    { title: 'Invented', grade: 'unsupported' },
  ]);
  expect(server.requests).toEqual([]);
  expect(stored()).not.toContain('dummy-key-of-the-reviewer');
});

test("a reviewing agent that fails leaves the task incomplete, and a lead's rule on outside agents holds for it", async () => {
  const { review, commit } = await withReviewer();
  expect(await review('CRASH', ...APPROVE)).toMatchObject({
    verdict: 'incomplete',
    reasons: [expect.stringContaining('ended with status 7')],
  });
  commit(policyFile({ outsideAgents: { allow: [] } }));
  expect((await review('Add', ...APPROVE)).error.code).toBe('agent-denied');
});
