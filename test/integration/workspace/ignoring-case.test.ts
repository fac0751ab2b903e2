import { readdirSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { editTree } from '../../../src/git/tree-objects.ts';
import { snapshot } from '../../../src/workspace/snapshot.ts';
import { canIgnoreCase, folderIgnoringCase } from '../../fixtures/ignoring-case.ts';
import { project } from '../../fixtures/project.ts';
import { repository } from '../../fixtures/repository.ts';
import { accept, agentChange, diskState, rollBack, shell, treeContent, workspaceOf } from '../../fixtures/workspace.ts';

const workspace = async (files) => workspaceOf(repository(files, await folderIgnoringCase()));

describe.runIf(canIgnoreCase())('on a disk that ignores case', () => {
  test.each([
    ['a file', 'mv Foo t; mv t foo'],
    ['a folder', 'mv Lib t; mv t lib'],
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

  test('a folder that holds other files is not said to be renamed, by accept or by rollback', async () => {
    const { ws, root, write } = await workspace({ '.gitignore': '.DS_Store\n', 'docs/sub/a': '1\n' });
    const start = diskState(root);
    const change = await agentChange(ws, shell('mv docs t; mv t Docs; echo 2 >> Docs/sub/a'));
    async function refused(attempt, other, message) {
      write({ [other]: 'mine' });
      const before = diskState(root);
      await expect(attempt()).rejects.toThrow(message);
      expect(diskState(root)).toEqual(before);
      write({ [other]: null });
      return attempt();
    }
    const written = await refused(
      () => accept(ws, change),
      'docs/sub/.DS_Store',
      'docs is to become Docs; first move docs/sub/.DS_Store',
    );
    expect(readdirSync(root)).toContain('Docs');
    await refused(() => rollBack(ws, written), 'Docs/later', 'Docs is to become docs; first move Docs/later');
    expect(diskState(root)).toEqual(start);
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
    expect(readdirSync(COUNTERSIGN_HOME).filter((name) => name.startsWith('probe'))).toEqual([]);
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
