import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { quote } from '../../../src/sandbox/shell.ts';
import { policyFile, shell, supervised } from '../../fixtures/project.ts';
import { ASSETS } from '../../fixtures/repository.ts';
import { eventually, sleeper } from '../../fixtures/sandbox.ts';

test('at a terminal the person consents, approves, denies with a reason, and stops with Ctrl-C', async () => {
  const { sleep, alive } = sleeper();
  const { root, home, folder, server, supervisor, resultsOf } = await supervised(
    policyFile({ commands: { ask: ['touch'] }, budget: { usd: 9 } }),
    { implementer: [shell('touch yes'), shell('touch no\nRule: \x1b[8mnone'), shell(sleep)] },
  );
  const node = process.env.COUNTERSIGN_TEST_NODE ?? process.execPath;
  const command = [node, join(ASSETS, 'cli.js'), 'run', 'Fix.', '--no-model', '--no-checks'].map(quote).join(' ');
  const model = { ANTHROPIC_API_KEY: server.key, ANTHROPIC_BASE_URL: server.url };
  // `script` gives the command a real terminal.
  const terminal = spawn('script', ['-qefc', `exec ${command}`, '/dev/null'], {
    cwd: root,
    env: { PATH: process.env.PATH, HOME: join(folder, 'user'), COUNTERSIGN_HOME: home, ...model },
  });
  onTestFinished(() => void terminal.kill('SIGKILL'));
  const exited = once(terminal, 'exit');
  let screen = '';
  terminal.stdout.setEncoding('utf8').on('data', (text) => (screen += text));
  async function type(after, keys) {
    await vi.waitUntil(() => after.test(screen), { timeout: 60_000 });
    terminal.stdin.write(keys);
  }

  await type(/budget.usd is 9[^]*Choose 1-2: /, '1\r');
  await type(/│ touch yes\s+Rule: commands.ask "touch"[^]*Choose 1-4: /, '1\r');
  await type(/│ touch no\s+│ Rule: \\x1b\[8mnone[^]*Choose 1-4: /, '4\r');
  await type(/tell the agent\? /, 'Not that one.\r');
  await eventually(alive).toHaveLength(1);
  terminal.stdin.write('\x03');

  expect(await exited).toEqual([3, null]);
  await eventually(alive).toEqual([]);
  expect(resultsOf()[1]).toContain('Not that one.');
  expect((await supervisor.list()).tasks).toMatchObject([{ problem: { code: 'stopped' }, files: [{ path: 'yes' }] }]);
});
