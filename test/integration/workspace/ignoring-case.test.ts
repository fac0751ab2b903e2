import { readdirSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { editTree } from '../../../src/git/tree-objects.ts';
import { snapshot } from '../../../src/workspace/snapshot.ts';
import { canIgnoreCase, folderIgnoringCase } from '../../fixtures/ignoring-case.ts';
import { project } from '../../fixtures/project.ts';
import { repository } from '../../fixtures/repository.ts';
import { connected, NO_TESTS } from '../../fixtures/turns.ts';
import {
  accept,
  agentChange,
  diskState,
  rollBack,
  shell,
  treeContent,
  workspaceAt,
  workspaceOf,
} from '../../fixtures/workspace.ts';

const workspace = async (files) => workspaceOf(repository(files, await folderIgnoringCase()));

describe.runIf(canIgnoreCase())('on a disk that ignores case', () => {
  test.each([
    ['a file', 'mv Foo t; mv t foo'],
    ['a folder', 'mv Lib t; mv t lib'],
    ['a file that becomes a folder', 'rm Foo; mkdir FOO; echo 1 > FOO/f'],
    ['a folder that becomes a file', 'rm -r Lib; echo f > LIB'],
    ['an edited file', 'mv Lib/a t; mv t Lib/A; echo more >> Lib/A'],
  ])('%s is renamed to another case, and back', async (_, script) => {
    const [{ ws, root }, byHand] = await Promise.all(
      [1, 2].map(() => workspace({ Foo: '1', 'Lib/a': '2', 'Lib/d/b': '3' })),
    );
    const before = diskState(root);
    shell(script)(byHand.root);
    const written = await accept(ws, await agentChange(ws, shell(script)));
    expect(diskState(root)).toEqual(diskState(byHand.root));
    await rollBack(ws, written);
    expect(diskState(root)).toEqual(before);
  });

  test('a folder is renamed with the other files in it, by accept and by rollback', async () => {
    const [{ ws, root, write }, byHand] = await Promise.all(
      [1, 2].map(() => workspace({ '.gitignore': '.DS_Store\n', 'docs/sub/a': '1\n', 'docs/b': '2\n' })),
    );
    const script = 'mv docs t; mv t Docs; mv Docs/sub t; mv t Docs/Sub; echo 2 >> Docs/Sub/a; mv Docs/b Docs/c';
    const change = await agentChange(ws, shell(script));
    for (const each of [write, byHand.write]) each({ 'docs/sub/.DS_Store': 'mine' });
    const written = await accept(ws, change);
    shell(script)(byHand.root);
    expect(diskState(root)).toEqual(diskState(byHand.root));

    for (const each of [write, byHand.write]) each({ 'Docs/later': 'mine too' });
    await rollBack(ws, written);
    shell('mv Docs t; mv t docs; mv docs/Sub t; mv t docs/sub; echo 1 > docs/sub/a; mv docs/c docs/b')(byHand.root);
    expect(diskState(root)).toEqual(diskState(byHand.root));
  });

  test.each([
    ['a file', 'mv lib/cart.js t; mv t lib/Cart.js', 'lib/cart.js is now lib/Cart.js'],
    ['a folder', 'mv lib t; mv t Lib; echo new > Lib/new.txt; echo // >> Lib/cart.js', 'lib is now Lib'],
    [
      'a folder, where git takes case to count',
      'git config core.ignoreCase false; mv lib t; mv t Lib',
      'lib is now Lib',
    ],
    ['an untracked file', 'mv draft t; mv t DRAFT', undefined],
    ['a file, through git', 'git mv lib/cart.js lib/Cart.js', undefined],
  ])('a turn that renames %s is recorded and rolled back', async (_, script, missed) => {
    const { agent, root, write, api, tasks } = await connected(
      { ...NO_TESTS, '.gitignore': '.DS_Store\n', 'lib/cart.js': 'export const one = 1;\n', 'lib/b.txt': '' },
      await folderIgnoringCase(),
    );
    write({ 'lib/.DS_Store': 'mine', draft: 'mine' });
    const before = diskState(root);
    const claude = agent();
    await claude.start();
    shell(script)(root);
    const [after, { systemMessage = '' }] = [diskState(root), await claude.stop()];
    const [{ id, notices }] = await tasks();
    for (const said of [systemMessage, notices.join()])
      expect(/Git has not seen that (.*?),/.exec(said)?.[1]).toBe(missed);
    await claude.turn({});
    expect(await tasks()).toHaveLength(1);
    await api.rollback({ id });
    expect(diskState(root)).toEqual(before);
    await api.accept({ id });
    expect(diskState(root)).toEqual(after);
  });

  test('a turn may import the name that it gave a file, and a part of a renamed folder does not go back alone', async () => {
    const { agent, root, api } = await connected(NO_TESTS, await folderIgnoringCase());
    const script = 'echo 1 > src/b.txt; mv src t; mv t Src; sed -i.old s,/src/,/Src/, test/*; rm test/*.old';
    const { id, findings } = await agent().turn(() => shell(script)(root));
    expect(findings.filter(({ severity }) => severity === 'high')).toEqual([]);
    const after = diskState(root);
    await expect(api.rollback({ id, files: ['Src/add.js'] })).rejects.toThrow('must go together');
    expect(diskState(root)).toEqual(after);
  });

  test('a write says that git has not seen a rename, and the commands that it names stage that alone', async () => {
    const files = { ...NO_TESTS, '.gitignore': '*.log\n', 'my docs/$a': '1\n', 'my docs/old': '3\n' };
    const { cli, root, git, write } = await connected(files, await folderIgnoringCase());
    const agent = 'mv "my docs" t; rm t/old; mv t/?a t/b; mv t/b t/\\$A; mv t "My Docs"';
    const { json } = await cli(['run', 'Rename', '--no-model', '--agent-command', agent, '--json']);
    write({ 'my docs/kept.log': '2\n', 'my docs/private': 'mine' });
    git('add', '-f', 'my docs/kept.log');
    git('commit', '-qm', 'Log');
    async function trackedAfter(command) {
      const { stdout } = await cli([command, json.id]);
      for (const [, advice] of stdout.matchAll(/old name. Run `(.*)`/g)) shell(advice)(root);
      git('commit', '-qam', command);
      return git('ls-files', ':(icase)my docs');
    }
    expect(await trackedAfter('accept')).toBe('My Docs/$A\nMy Docs/kept.log\n');
    expect(await trackedAfter('rollback')).toBe('my docs/$a\nmy docs/kept.log\n');
    expect(git('status', '--porcelain')).toBe('?? "my docs/old"\n?? "my docs/private"\n');
  });

  test('a rename is not rolled back from under a later one', async () => {
    const { agent, root, api } = await connected({ ...NO_TESTS, 'docs/a': '1\n' }, await folderIgnoringCase());
    const before = diskState(root);
    const first = await agent().turn(() => shell('mv docs t; mv t Docs; echo 2 >> Docs/a')(root));
    const second = await agent().turn(() => shell('mv Docs t; mv t DOCS')(root));
    await expect(api.rollback({ id: first.id })).rejects.toThrow('renamed to DOCS/a since');
    for (const { id } of [second, first]) await api.rollback({ id });
    expect(diskState(root)).toEqual(before);
  });

  test('a checkout has the same tasks under each spelling of its path', async () => {
    const { ws, root } = await workspace({ a: '1' });
    await ws.claim();
    const other = await workspaceAt(join(dirname(root), basename(root).toUpperCase()), ws.home);
    expect(other.folder).toBe(ws.folder);
  });

  test('a rename that the user has made too leaves the file', async () => {
    const { ws, root } = await workspace({ Foo: '1' });
    const change = await agentChange(ws, shell('mv Foo t; mv t foo'));
    shell('mv Foo t; mv t foo')(root);
    await accept(ws, change);
    expect(readdirSync(root).sort()).toEqual(['.git', 'foo']);
  });

  test('names that were committed in two cases are no change, and can be edited', async () => {
    const { ws, git, read } = await workspace({ a: '1', 'Docs/a': '2', 'Docs/b': '3' });
    for (const [path, twin] of [
      ['a', 'A'],
      ['Docs/b', 'docs/b'],
    ])
      git(
        '-c',
        'core.ignoreCase=false',
        'update-index',
        '--add',
        '--cacheinfo',
        `100644,${git('rev-parse', `:${path}`).trim()},${twin}`,
      );
    git('-c', 'core.ignoreCase=false', 'update-index', '--force-remove', 'Docs/b');
    const idle = await agentChange(ws, {});
    expect(await treeContent(ws, idle.resultTree)).toEqual({ A: '1', a: '1', 'Docs/a': '2', 'docs/b': '3' });
    await accept(ws, await agentChange(ws, { a: 'one', 'docs/b': 'three' }));
    expect(['a', 'Docs/a', 'Docs/b'].map(read)).toEqual(['one', '2', 'three']);
  });

  test('checks run though the state folder is there, where no overlay can write', async () => {
    const { cli, write } = await project({ '.gitignore': 'node_modules\n' });
    write({ 'node_modules/one/index.js': '', 'notes.md': 'New.\n' });
    const COUNTERSIGN_HOME = await folderIgnoringCase();
    const { json } = await cli(['review', '--no-model', '--json'], { env: { COUNTERSIGN_HOME } });
    expect(json).toMatchObject({ verdict: 'clear', proof: 'passing', sandbox: { sandboxed: true } });
    expect(readdirSync(COUNTERSIGN_HOME).filter((name) => name.startsWith('countersign-'))).toEqual([]);
  });

  test('a new file is ignored in any case, as git has it', async () => {
    const { ws } = await workspace({ '.gitignore': 'local.txt\n' });
    const { resultTree } = await agentChange(ws, { 'x/LOCAL.TXT': '1', 'x/kept': '2' });
    expect(Object.keys(await treeContent(ws, resultTree))).toEqual(['.gitignore', 'x/kept']);
  });

  test('a review says that git has not seen a rename, and nothing once it has', async () => {
    const files = { 'cart.js': 'export const one = 1;\n', 'main.js': '' };
    const { root, home, write, git } = repository(files, await folderIgnoringCase());
    const { cli } = await project();
    const review = async () =>
      (await cli(['review', '--no-model', '--no-checks', '--json'], { cwd: root, env: { COUNTERSIGN_HOME: home } }))
        .json;
    shell('mv cart.js t; mv t Cart.js')(root);
    write({ 'main.js': "import { one } from './Cart.js';\nconsole.log(one);\n" });
    expect((await review()).findings).toMatchObject([
      { detail: expect.stringMatching(/Git has the file as cart.js.*git mv/) },
    ]);
    git('mv', 'cart.js', 'Cart.js');
    const { findings, notices } = await review();
    expect([findings, notices.filter((notice) => notice.includes('staged'))]).toEqual([[], []]);
  });

  test('two new names for one file are refused', async () => {
    const { ws } = await workspace({ a: '1' });
    const baseTree = (await snapshot(ws)).tree;
    const entry = { mode: '100644', oid: await ws.store.write('blob', Buffer.from('x')) };
    const resultTree = await editTree(ws.store, baseTree, new Map(['B', 'b'].map((path) => [path, entry])));
    await expect(accept(ws, { baseTree, resultTree })).rejects.toThrow('cannot tell it from B');
  });
});
