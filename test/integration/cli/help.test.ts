import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { quote } from '../../../src/record/text.ts';
import { project } from '../../fixtures/project.ts';
import { ASSETS } from '../../fixtures/repository.ts';

test('the help shows the daily commands, the rest on request, all in groups, and a command has examples', async () => {
  const { cli } = await project();
  const { status, stdout } = await cli(['--help']);
  expect([status, stdout]).toEqual([0, expect.stringMatching(/Start work:\n {2}run [^]*Decide:\n {2}accept /)]);
  expect(stdout.match(/^ {2}[a-z][a-z-]+ {2}/gm)).toHaveLength(10);
  const all = (await cli(['help', '--all'])).stdout;
  expect(all).toMatch(/\n {2}mark-known /);
  expect(all).not.toContain('Commands:');
  expect((await cli(['help', 'accept'])).stdout).toContain('Examples:\n  countersign accept k3f9\n');
});

test('a terminal gets colour and a live line, NO_COLOR takes the colour, and a pipe gets neither', async () => {
  const { cli, write, root, home } = await project();
  write({ 'src/run.js': 'export const run = (req) => eval(req.query.code);\n' });
  const atTerminal = (args, env = {}) => {
    const command = [process.execPath, join(ASSETS, 'cli.js'), ...args].map(quote).join(' ');
    const options = { cwd: root, env: { PATH: process.env.PATH, COUNTERSIGN_HOME: home, TERM: 'xterm', ...env } };
    return spawnSync('script', ['-qefc', command, '/dev/null'], options).stdout.toString();
  };
  const review = ['review', '--no-model', '--check', 'sleep 1'];

  const screen = atTerminal(review);
  expect(screen).toMatch(/[⠀-⣿] checking · \d of \d lenses · \d+ s/);
  expect(screen).toContain('\x1b[31mBLOCKED\x1b[39m');
  const [, id] = /Task (\w+)/.exec(screen);
  expect(atTerminal(['show', id], { NO_COLOR: '1' })).toMatch(/^[^\x1b]*BLOCKED[^\x1b]*$/);
  const { stdout, stderr } = await cli(review);
  expect(stderr + stdout).toMatch(/^[^\x1b\r]*BLOCKED[^\x1b\r]*$/);
});
