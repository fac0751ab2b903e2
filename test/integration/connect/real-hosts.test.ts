import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import { call, startMessagesServer } from '../../fixtures/messages-server.ts';
import { FIXED } from '../../fixtures/project.ts';
import { INSTALLED, installed, streamingServer } from '../../fixtures/real-agents.ts';
import { writeFiles } from '../../fixtures/repository.ts';
import { connected, pathsOf } from '../../fixtures/turns.ts';

const edit = (from, to) => `sed -i.old 's/${from}/${to}/' src/add.js && rm src/add.js.old`;
/** The scripted model's shell commands. Null ends its turn. */
const STEPS = [`${edit('a + b', 'a * b')} && rm draft.txt`, null, edit('a . b', 'b + a'), null];

/** Each starts a loopback model that plays `next`, and says how its host is run against it. */
const HOSTS = {
  async claude(next) {
    const turn = ({ body }) => {
      const command = body.tools?.length ? next(JSON.stringify(body)) : null;
      return command ? call('Bash', { command, description: 'Edit' }) : { text: 'Done.' };
    };
    const { url, key, close } = await startMessagesServer({ implementer: turn }, { strict: false });
    onTestFinished(close);
    const env = { ANTHROPIC_AUTH_TOKEN: key, ANTHROPIC_BASE_URL: url, CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1' };
    return { url, env, args: ['-p', 'Tidy add', '--allowedTools', 'Bash'] };
  },
  async codex(next, { root, user }) {
    const url = await streamingServer('/responses', (body) => {
      const cmd = next(body);
      const item = cmd
        ? {
            type: 'function_call',
            name: 'exec_command',
            call_id: `call-${body.length}`,
            arguments: JSON.stringify({ cmd }),
          }
        : {
            type: 'message',
            id: `done-${body.length}`,
            role: 'assistant',
            content: [{ type: 'output_text', text: 'Done.' }],
          };
      return [
        { type: 'response.output_item.done', item },
        { type: 'response.completed', response: { id: 'response' } },
      ];
    });
    const config = `openai_base_url = "${url}"\nfeatures.plugins = false\nanalytics.enabled = false\n[projects."${root}"]\ntrust_level = "trusted"\n`;
    writeFiles(user, { '.codex/config.toml': config });
    const args = ['exec', '--sandbox', 'danger-full-access', '--dangerously-bypass-hook-trust', 'Tidy add'];
    return { url, env: { CODEX_API_KEY: 'dummy-codex-key' }, args };
  },
  async gemini(next, { user }) {
    const url = await streamingServer(':streamGenerateContent', (body) => {
      const command = next(body);
      const part = command ? { functionCall: { name: 'run_shell_command', args: { command } } } : { text: 'Done.' };
      return [{ candidates: [{ content: { role: 'model', parts: [part] }, finishReason: 'STOP' }] }];
    });
    const settings = {
      security: { auth: { selectedType: 'gemini-api-key' } },
      privacy: { usageStatisticsEnabled: false },
      general: { enableAutoUpdateNotification: false },
    };
    writeFiles(user, { '.gemini/settings.json': JSON.stringify(settings) });
    const env = { GEMINI_API_KEY: 'dummy-gemini-key', GOOGLE_GEMINI_BASE_URL: url, GEMINI_CLI_TRUST_WORKSPACE: 'true' };
    return { url, env, args: ['--yolo', '--model', 'gemini-2.5-pro', '--prompt', 'Tidy add'] };
  },
};

for (const [host, serve] of Object.entries(HOSTS)) {
  test.runIf(installed(host))(
    `the real ${host} breaks a test, is sent back, mends it, and is rolled back`,
    { timeout: 400_000 },
    async () => {
      const { cli, root, env: own, write, read, tasks } = await connected();
      await cli(['connect', host]);
      write({ 'draft.txt': 'never committed\n' });
      const [steps, sent] = [[...STEPS], []];
      const { url, env, args } = await serve((body) => (sent.push(body), steps.shift()), { root, user: own.HOME });
      // Whatever else the host would fetch ends at the loopback server, which refuses it.
      const closed = { HTTPS_PROXY: url, HTTP_PROXY: url, NO_PROXY: '127.0.0.1' };
      const running = promisify(execFile)(join(INSTALLED, 'node_modules/.bin', host), args, {
        cwd: root,
        env: { ...own, ...closed, ...env },
      });
      running.child.stdin.end();
      const { stdout, stderr } = await running;

      expect(steps, stdout + stderr).toEqual([]);
      expect(sent.map((body) => /tests now fail.*adds two/.test(body))).toEqual([false, false, true, true]);
      expect(sent.at(-1), 'it offers our tools').toMatch(/mcp_+countersign/);
      const [task, ...others] = await tasks();
      expect(task).toMatchObject({
        kind: 'turn',
        round: 2,
        verdict: 'clear',
        brief: { goal: 'Tidy add' },
        turn: { host },
      });
      expect([pathsOf(task), others]).toEqual([['draft.txt', 'src/add.js'], []]);
      await cli(['rollback', task.id]);
      expect([read('src/add.js'), read('draft.txt')]).toEqual([FIXED, 'never committed\n']);
    },
  );
}
