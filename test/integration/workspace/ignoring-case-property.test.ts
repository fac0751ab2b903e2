import { appendFileSync, mkdirSync, readdirSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { snapshot, snapshotAfter } from '../../../src/workspace/snapshot.ts';
import { canIgnoreCase, folderIgnoringCase } from '../../fixtures/ignoring-case.ts';
import { repository } from '../../fixtures/repository.ts';
import { accept, diskState, rollBack, workspaceOf } from '../../fixtures/workspace.ts';

const CASES = Number(process.env.WORKSPACE_CASES ?? 8);
const SEED = Number(process.env.WORKSPACE_SEED ?? 1);
const IGNORED = '.DS_Store';

const otherCase = (path) => {
  const name = basename(path);
  return join(dirname(path), name === name.toLowerCase() ? name.toUpperCase() : name.toLowerCase());
};
const isFolder = (path) => statSync(path).isDirectory();
const recase = (path) => {
  renameSync(path, `${path}.t`);
  renameSync(`${path}.t`, otherCase(path));
};

/** Each takes a file or folder that is there, and a text that no other step has. */
const STEPS = [
  recase,
  recase,
  recase,
  (path, text) => (isFolder(path) ? writeFileSync(join(path, text), text) : appendFileSync(path, text)),
  (path, text) => renameSync(path, `${path}-${text}`),
  (path) => rmSync(path, { recursive: true }),
  (path, text) => {
    const wasFolder = isFolder(path);
    rmSync(path, { recursive: true });
    if (!wasFolder) mkdirSync(otherCase(path));
    writeFileSync(wasFolder ? otherCase(path) : join(otherCase(path), text), text);
  },
];
const steps = fc.array(fc.tuple(fc.nat(STEPS.length - 1), fc.nat(50)), { minLength: 1, maxLength: 4 });
const story = fc.record({ earlier: steps, turn: steps, stages: fc.boolean(), gitMindsCase: fc.boolean() });

test.runIf(canIgnoreCase())(
  'where the disk ignores case, a turn rolls back to the same names and bytes, and forward again',
  { timeout: 60_000 + CASES * 3000 },
  async () => {
    const { ws, root, git, write } = await workspaceOf(
      repository({ '.gitignore': IGNORED }, await folderIgnoringCase()),
    );
    const files = () =>
      Object.entries(diskState(root)).filter(([path, is]) => !is.startsWith('folder') && !path.endsWith(IGNORED));
    let made = 0;
    function take(list) {
      for (const [step, at] of list) {
        const paths = readdirSync(join(root, 'w'), { recursive: true }).filter((path) => !path.endsWith(IGNORED));
        if (paths.length > 0) STEPS[step](join(root, 'w', paths.sort()[at % paths.length]), `n${made++}`);
      }
    }
    const stories = await fc.sample(story, { seed: SEED, numRuns: CASES, unbiased: true });
    for (const [number, { earlier, turn, stages, gitMindsCase }] of stories.entries()) {
      git('rm', '-rqf', '--cached', '--ignore-unmatch', 'w');
      rmSync(join(root, 'w'), { recursive: true, force: true });
      write({ 'w/a': 'same', 'w/Lib/b': 'same', 'w/Lib/d/c': 'c', 'w/e/f': 'f', [`w/Lib/d/${IGNORED}`]: '' });
      git('config', 'core.ignoreCase', String(!gitMindsCase));
      git('add', '-A');
      take(earlier);
      const [before, { tree }] = [files(), await snapshot(ws, { asOnDisk: true })];
      take(turn);
      if (stages) git('add', '-A');
      const [after, end] = [files(), await snapshotAfter(ws, tree)];
      const label = `story ${number} of seed ${SEED}`;
      const written = await accept(ws, { baseTree: end.tree, resultTree: tree }).catch((error) => {
        // A folder cannot become a file again while the person's own file is in it.
        expect(error.message, label).toContain(IGNORED);
        expect(files(), label).toEqual(after);
      });
      if (!written) continue;
      // No snapshot has the name of a folder that holds only ignored files.
      const isKnown = (path) =>
        after.some(([other]) => other.toLowerCase().startsWith(`${dirname(path).toLowerCase()}/`));
      const named = (all) =>
        Object.fromEntries(all.map(([path, is]) => [isKnown(path) ? path : path.toLowerCase(), is]));
      expect(named(files()), label).toEqual(named(before));
      await rollBack(ws, written);
      expect(files(), label).toEqual(after);
    }
  },
);
