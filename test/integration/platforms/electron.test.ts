// Desktop VS Code runs the core, the sandbox's host and the hooks in Electron. A stand-in gives Node its `fs`.
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { startCore } from '../../../src/extension/core/process.ts';
import { CALCULATOR } from '../../fixtures/project.ts';
import { ASSETS, repository } from '../../fixtures/repository.ts';
import { setEnvironment } from '../../fixtures/sandbox.ts';
import { connected, NO_TESTS, pathsOf } from '../../fixtures/turns.ts';

const NODE_OPTIONS = `--require ${JSON.stringify(join(import.meta.dirname, '../../fixtures/electron.cjs'))}`;

test("the editor's core takes an .asar for the file that it is", async () => {
  const { root, home, write } = repository({ ...CALCULATOR, 'app.asar': 'one\n' });
  write({ 'app.asar': 'three\n' });
  setEnvironment({ NODE_OPTIONS, COUNTERSIGN_HOME: home });
  const editor = { assets: ASSETS, changed() {}, modelChoices: () => ({}), unsavedFiles: () => [] };
  const { core, end } = startCore(editor, console.error);
  onTestFinished(end);
  await core.trust();
  await core.open(root);
  const { id } = await core.call(root, 'review', { brief: { goal: 'Pack it again.', noModel: true } });
  const task = await core.call(root, 'wait', { id });
  expect(task.files).toMatchObject([{ path: 'app.asar', status: 'modified' }]);
  expect(task.report.results[0].counts.passed).toBe(1);
});

test('so does a hook, and the turn can be rolled back', async () => {
  const { hook, root, write, read, tasks, cli } = await connected({ ...NO_TESTS, 'app.asar': 'one\n' });
  const payload = { session_id: 'chat', cwd: root, prompt: 'Pack it again' };
  write({ 'app.asar': 'not committed\n' });
  await hook('start', 'claude', payload, { NODE_OPTIONS });
  write({ 'app.asar': 'three\n' });
  await hook('stop', 'claude', payload, { NODE_OPTIONS });
  const turns = await tasks();
  expect(turns.map(pathsOf)).toEqual([['app.asar']]);
  await cli(['rollback', turns[0].id]);
  expect(read('app.asar')).toBe('not committed\n');
});
