import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { cleanEnvironment } from '../../scripts/setup/environment.mjs';
import { openEditor } from '../fixtures/editor.ts';
import { call, startMessagesServer } from '../fixtures/messages-server.ts';
import { ASSETS, writeFiles } from '../fixtures/repository.ts';
import { workbench } from './workbench.ts';

export const CART = readFileSync(join(import.meta.dirname, '../../media/sample/src/cart.js'), 'utf8');
const IN_CENTS = { old: 'price * quantity;', new: '(Math.round(price * 100) * quantity) / 100;' };
export const FIXED_CART = CART.replace(IN_CENTS.old, IN_CENTS.new);

/** The turns that fix the sample's bug, and prove it. */
export const FIX = [
  call('edit', { path: 'src/cart.js', ...IN_CENTS }),
  call('write', {
    path: 'test/exact.test.js',
    content: `import assert from 'node:assert/strict';
import { test } from 'node:test';
import { cartTotal } from '../src/cart.js';
test('three pens', () => assert.equal(cartTotal([{ price: 1.1, quantity: 3 }]), 3.3));
`,
  }),
];

/** Markup and a command link, which must stay text wherever they are shown. */
export const HOSTILE = '<img src="x"> ![i](http://127.0.0.1:9/i.png) [run](command:workbench.action.newWindow) $(bug)';

/** Thirty numbered lines, some of them replaced. */
export const lines = (replaced = {}) =>
  Array.from({ length: 30 }, (_, index) => `${replaced[index + 1] ?? `line ${index + 1}`}\n`).join('');

/** Measuring hunks runs the tests some ten times more, so only the journeys that are about it do. */
const UNMEASURED = { COUNTERSIGN_HUNK_SECONDS: '0' };

export type Shop = ReturnType<typeof sampleShop>;

/** The sample shop in one window with the packaged extension, and a scripted model on loopback. */
export function sampleShop() {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'cs-shop-')));
  const root = join(folder, 'sample-shop');
  const COUNTERSIGN_HOME = join(folder, 'state');
  const env = cleanEnvironment({ HOME: folder, COUNTERSIGN_HOME, ...UNMEASURED });
  const cliArgs = (args) => [join(ASSETS, 'cli.js'), ...args, '--json'];
  const git = (...args) => execFileSync('git', args, { cwd: root, env, encoding: 'utf8', stdio: 'pipe' });
  const cliIn =
    (cwd, variables) =>
    (...args) =>
      JSON.parse(spawnSync(process.execPath, cliArgs(args), { cwd, env: variables }).stdout.toString());
  const cli = cliIn(root, env);
  let editor;

  const shop = {
    folder,
    root,
    env,
    git,
    cli,
    ui: undefined as ReturnType<typeof workbench>,
    model: undefined,
    read: (path) => readFileSync(join(root, path), 'utf8'),
    write: (files) => writeFiles(root, files),
    commit(files) {
      shop.write(files);
      git('add', '-A');
      git('commit', '-qm', 'Change');
    },
    /** Another person's clone, with a state folder of its own. */
    clone(name) {
      const other = join(folder, name);
      git('clone', '-q', root, other);
      const variables = { ...env, COUNTERSIGN_HOME: `${other}-state` };
      return { write: (files) => writeFiles(other, files), cli: cliIn(other, variables) };
    },
    newest: () => cli('list')[0],
    /** A task that a failed test leaves open would fail the later ones too. */
    closeTasks() {
      for (const { id, actions } of cli('list')) {
        if (actions.includes('stop')) cli('stop', id);
        if (actions.includes('stop') || actions.includes('reject')) cli('reject', id);
      }
    },
    async delegate(goal) {
      await shop.ui.run('Countersign: Delegate a Fix');
      await shop.ui.answer('Delegate a Fix', goal);
    },
    /** Runs a fix from the command line, with a shell command as its implementer, and opens it in the window. */
    async openFix(goal, command, ...flags) {
      const args = cliArgs(['run', goal, '--agent-command', command, '--no-model', ...flags]);
      await once(
        spawn(process.execPath, args, { cwd: root, env: { ...env, COUNTERSIGN_HUNK_SECONDS: '600' }, stdio: 'ignore' }),
        'exit',
      );
      // The row moves when the task ends.
      await shop.ui.row(new RegExp(`${goal}.*(Clear|Blocked|Incomplete)`)).click();
      await shop.ui.panel.getByRole('heading', { name: goal }).waitFor();
      return shop.newest();
    },
    open,
    reset,
    close,
  };

  async function open(options = {}) {
    execFileSync(process.execPath, cliArgs(['sample', root]), { env });
    git('config', 'user.name', 'Tester');
    git('config', 'user.email', 'tester@example.com');
    git('tag', 'start');
    shop.model = await startMessagesServer();
    const settings = {
      'countersign.baseUrl': shop.model.url,
      'workbench.reduceMotion': 'on',
      'editor.minimap.enabled': false,
      'remote.autoForwardPorts': false,
    };
    editor = await openEditor({
      folder: root,
      ...options,
      env: { COUNTERSIGN_HOME, ...UNMEASURED, ...options.env },
      settings: { ...settings, ...options.settings },
    });
    shop.ui = workbench(editor);
    await shop.ui.page.locator('.activitybar').getByRole('tab', { name: 'Countersign' }).click();
  }

  /** The shop as it was first committed, and a model with no script. */
  function reset() {
    git('reset', '-q', '--hard', 'start');
    git('clean', '-qfd');
    shop.model.requests.length = 0;
    for (const agent of Object.keys(shop.model.script)) delete shop.model.script[agent];
  }

  async function close() {
    await editor?.close();
    rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
    await shop.model?.close();
  }

  return shop;
}
