// The agents are scripted.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { quote } from '../../../src/sandbox/shell.ts';
import { ASSETS } from '../../fixtures/repository.ts';
import { auditedService, filesOf } from '../../fixtures/scripted-audit.ts';

const byName = (a, b) => a.localeCompare(b);

test('at a terminal the person edits the plan, and then approves it', async () => {
  const { root, home, folder, server, started } = await auditedService();
  const words = [process.execPath, join(ASSETS, 'cli.js'), 'audit', '--scope', 'src/jobs', '--explorers', '0'];
  const model = { ANTHROPIC_API_KEY: server.key, ANTHROPIC_BASE_URL: server.url };
  // `script` gives the command a real terminal.
  const terminal = spawn('script', ['-qefc', `exec ${words.map(quote).join(' ')}`, '/dev/null'], {
    cwd: root,
    env: { PATH: process.env.PATH, HOME: join(folder, 'user'), COUNTERSIGN_HOME: home, ...model },
  });
  onTestFinished(() => void terminal.kill('SIGKILL'));
  const exited = once(terminal, 'exit');
  let screen = '';
  terminal.stdout.setEncoding('utf8').on('data', (text) => (screen += text));

  for (const [after, keys] of [
    [/Estimate: [^]*Choose 1-3: /, '2'],
    [/explorers NUMBER[^]*> /, 'drop nobody'],
    [/no specialist "nobody"[^]*> /, 'skip thumbnails.js'],
    [/skip thumbnails\.js[^]*> /, ''],
    [/Skipped, and so not covered\s+src\/jobs\/thumbnails\.js[^]*Choose 1-3: /, '1'],
  ]) {
    await vi.waitUntil(() => after.test(screen), { timeout: 60_000 });
    expect(started('coverage')).toEqual([]);
    terminal.stdin.write(`${keys}\r`);
  }

  expect(await exited).toEqual([3, null]);
  expect(started('coverage').flatMap(filesOf).toSorted(byName)).toEqual(['src/jobs/exporter.js', 'src/jobs/queue.js']);
});
