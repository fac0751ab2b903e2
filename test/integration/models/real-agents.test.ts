import { dirname, join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { call, startMessagesServer } from '../../fixtures/messages-server.ts';
import { policyFile, project } from '../../fixtures/project.ts';
import { INSTALLED, installed, streamingServer } from '../../fixtures/real-agents.ts';

/** Codex's adapter needs Node 22, which the tests run on. */
const PATH = [join(INSTALLED ?? '', 'node_modules/.bin'), dirname(process.execPath), process.env.PATH].join(':');

async function runAgent([agent, title], files, variables, options = []) {
  const { cli, stored } = await project(files);
  const env = { PATH, ...variables };
  const args = ['run', 'Make add add.', '--agent', agent, '--approve', `run ${title}`, '--no-model', '--no-checks'];
  const { json } = await cli([...args, ...options, '--json'], { env });
  return { task: json, stored };
}

/** Runs the real Claude Code, whose model plays `turns`. */
async function claude(files, turns, ...options) {
  // It also asks its model for titles and the like, with no tools.
  const next = ({ body }) => (body.tools?.length ? (turns.shift() ?? { text: 'Fixed.' }) : { text: 'A title' });
  const server = await startMessagesServer({ implementer: next }, { strict: false });
  onTestFinished(() => server.close());
  const variables = { ANTHROPIC_AUTH_TOKEN: server.key, ANTHROPIC_BASE_URL: server.url };
  return { ...(await runAgent(['claude', 'Claude Code'], files, variables, options)), server };
}

const bash = (command, more) => call('Bash', { command, description: 'Run it' }, more);

describe.runIf(installed('claude-agent-acp'))('the real Claude adapter', { timeout: 400_000 }, () => {
  test("works in the sandbox under our policy, whatever the repository's settings allow", async () => {
    const files = {
      ...policyFile({ commands: { deny: ['touch', 'ls'] }, paths: { protect: ['test/**'] } }),
      '.claude/settings.json': JSON.stringify({ permissions: { allow: ['Bash', 'Write'] } }),
    };
    const { task, server, stored } = await claude(files, [
      call('Read', { file_path: 'src/add.js' }),
      bash('touch denied'),
      bash('ls'),
      call('Write', { file_path: 'test/new.test.js', content: '' }),
      call('Edit', { file_path: 'src/add.js', old_string: 'a - b', new_string: 'a + b' }),
      bash('echo $ANTHROPIC_AUTH_TOKEN'),
    ]);
    expect(task).toMatchObject({
      problem: null,
      files: [{ path: 'src/add.js' }],
      denials: 3,
      claim: { summary: 'Fixed.' },
      cost: { toolCalls: 6 },
    });
    expect(task.cost.usd).toBeGreaterThan(0);
    const sent = server.requests
      .filter(({ body }) => body.tools?.length)
      .map(({ body }) => JSON.stringify(body).length / 4);
    expect(task.cost.tokens / sent.reduce((sum, tokens) => sum + tokens)).toBeCloseTo(1, 1);
    expect(stored()).not.toContain(server.key);
  });

  test('is ended by the dollar budget', async () => {
    const costly = bash('true', { usage: { output_tokens: 20_000 } });
    const { task, server } = await claude({}, Array(20).fill(costly), '--budget', 'usd=0.1');
    expect(task.problem).toMatchObject({ code: 'implementer-budget' });
    expect(server.requests.length).toBeLessThan(5);
  });
});

const NO_TOUCH = policyFile({ commands: { deny: ['touch'] } });
const FIXED_WITH_ONE_DENIAL = {
  problem: null,
  files: [{ path: 'src/add.js' }],
  denials: 1,
  claim: { summary: 'Fixed.' },
};

test.runIf(installed('codex-acp'))('the real Codex adapter works under our policy', { timeout: 400_000 }, async () => {
  const items = ['cat src/add.js', 'touch denied'].map((cmd, index) => ({
    type: 'function_call',
    name: 'exec_command',
    call_id: `call-${index}`,
    arguments: JSON.stringify({ cmd, sandbox_permissions: 'require_escalated', justification: 'As told.' }),
  }));
  const done = { type: 'message', id: 'done', role: 'assistant', content: [{ type: 'output_text', text: 'Fixed.' }] };
  const input = '*** Begin Patch\n*** Update File: src/add.js\n@@\n-  return a - b;\n+  return a + b;\n*** End Patch';
  items.push({ type: 'custom_tool_call', name: 'apply_patch', call_id: 'patch', input });
  let sent = '';
  // It also asks its model for a title, with a schema.
  const nextItem = (body) => (body.includes('codex_output_schema') ? done : ((sent = body), items.shift() ?? done));
  const usage = { input_tokens: 900, output_tokens: 100, total_tokens: 1000 };
  const url = await streamingServer('/responses', (body) => [
    { type: 'response.output_item.done', item: nextItem(body) },
    { type: 'response.completed', response: { id: 'response', usage } },
  ]);
  const { task } = await runAgent(['codex', 'Codex'], NO_TOUCH, {
    CODEX_API_KEY: 'dummy-codex-key',
    OPENAI_BASE_URL: url,
  });
  expect(sent.includes('export const ZERO')).toBe(true);
  expect(task).toMatchObject(FIXED_WITH_ONE_DENIAL);
});

test.runIf(installed('gemini'))('the real Gemini CLI works under our policy', { timeout: 400_000 }, async () => {
  const parts = ['touch denied', "sed -i.old 's/a - b/a + b/' src/add.js && rm src/add.js.old"].map((command) => ({
    functionCall: { name: 'run_shell_command', args: { command } },
  }));
  const url = await streamingServer(':streamGenerateContent', () => [
    {
      candidates: [{ content: { role: 'model', parts: [parts.shift() ?? { text: 'Fixed.' }] }, finishReason: 'STOP' }],
      usageMetadata: { promptTokenCount: 900, candidatesTokenCount: 100 },
    },
  ]);
  const variables = { GEMINI_API_KEY: 'dummy-gemini-key', GOOGLE_GEMINI_BASE_URL: url };
  const { task } = await runAgent(['gemini', 'Gemini CLI'], NO_TOUCH, variables);
  expect(task).toMatchObject(FIXED_WITH_ONE_DENIAL);
});

const FAULT = { path: 'src/add.js', start: 2, quote: 'return a * b;' };
const REVIEW = [
  { name: 'read', input: { path: 'src/add.js' } },
  {
    name: 'report',
    input: {
      findings: [{ severity: 'low', title: 'It multiplies', trigger: '2, 3', effect: '6', citations: [FAULT] }],
      notInspected: [],
    },
  },
];
const reviewerSays = (sent) => JSON.stringify({ calls: [REVIEW[sent.includes('Call 1:') ? 1 : 0]] });

const REVIEWERS = {
  async claude() {
    const next = ({ body }) => ({ text: reviewerSays(JSON.stringify(body.messages)) });
    const server = await startMessagesServer({ implementer: next }, { strict: false });
    onTestFinished(() => server.close());
    return { ANTHROPIC_AUTH_TOKEN: server.key, ANTHROPIC_BASE_URL: server.url };
  },
  async codex() {
    const url = await streamingServer('/responses', (body) => {
      const text = reviewerSays(body);
      const item = { type: 'message', id: 'said', role: 'assistant', content: [{ type: 'output_text', text }] };
      return [
        { type: 'response.output_item.added', item: { ...item, content: [] } },
        { type: 'response.output_text.delta', item_id: 'said', delta: text },
        { type: 'response.output_item.done', item },
        { type: 'response.completed', response: { id: 'response' } },
      ];
    });
    return { CODEX_API_KEY: 'dummy-codex-key', OPENAI_BASE_URL: url };
  },
  async gemini() {
    const url = await streamingServer(':streamGenerateContent', (body) => [
      { candidates: [{ content: { role: 'model', parts: [{ text: reviewerSays(body) }] }, finishReason: 'STOP' }] },
    ]);
    return { GEMINI_API_KEY: 'dummy-gemini-key', GOOGLE_GEMINI_BASE_URL: url };
  },
};

for (const [agent, title, program] of [
  ['claude', 'Claude Code', 'claude-agent-acp'],
  ['codex', 'Codex', 'codex-acp'],
  ['gemini', 'Gemini CLI', 'gemini'],
]) {
  test.runIf(installed(program))(`the real ${title} plays a lens`, { timeout: 400_000 }, async () => {
    const { cli, write, read } = await project();
    write({ 'src/add.js': read('src/add.js').replace('a - b', 'a * b') });
    const env = { PATH, ...(await REVIEWERS[agent]()) };
    const { json } = await cli(
      ['review', '--reviewer-agent', agent, '--approve', `run ${title}`, '--no-checks', '--json'],
      { env },
    );
    expect(json).toMatchObject({
      verdict: 'clear',
      findings: [{ title: 'It multiplies', grade: 'cited', model: title }],
    });
  });
}
