import { rmSync } from 'node:fs';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { treeChanges } from '../../../src/git/tree-objects.ts';
import { overlayTree } from '../../../src/workspace/trees.ts';
import { enact, stateOf, story, tell } from '../../fixtures/workspace-model.ts';
import { accept, agentChange, diskState, rollBack, workspace } from '../../fixtures/workspace.ts';

const CASES = Number(process.env.WORKSPACE_CASES ?? 100);
const SEED = Number(process.env.WORKSPACE_SEED ?? 1);
/** Stories share a snapshot and a scratch, each in a folder of its own, and are accepted one by one. */
const BATCH = 25;

const withoutFolders = (state) =>
  Object.fromEntries(Object.entries(state).filter(([, is]) => !is.startsWith('folder')));

test(
  'accept equals the edit by hand, rollback equals never accepting, or nothing is written',
  { timeout: 120_000 + CASES * 1000 },
  async () => {
    const { ws, root, git } = await workspace({ '.gitattributes': '* text=auto eol=crlf\n' });
    git('config', 'core.autocrlf', 'true');
    const tally = { accepted: 0, merged: 0, refusedAccept: 0, rolledBack: 0, mergedBack: 0, refusedRollback: 0 };

    const failures = [];

    async function attempt(folder, write, wanted, mayRefuse, label) {
      const found = diskState(folder, ['.keep']);
      const written = await write().catch((error) => {
        expect(error.code, `${label}: ${error.message}`).toBe('conflict');
        expect(!wanted || mayRefuse, `${label}: ${error.message}`).toBeTruthy();
        expect(diskState(folder, ['.keep']), label).toEqual(found);
      });
      if (written)
        expect(withoutFolders(diskState(folder, ['.keep'])), label).toEqual(wanted && withoutFolders(stateOf(wanted)));
      return written;
    }

    async function follow(told, folder, change, label) {
      enact(folder, told.start, told.before);
      const written = await attempt(folder, () => accept(ws, change), told.accepted, false, `accept of ${label}`);
      if (!written) {
        tally.refusedAccept++;
        return;
      }
      expect(diskState(folder, ['.keep']), label).toEqual(stateOf(told.accepted));
      tally[written.merged.length > 0 ? 'merged' : 'accepted']++;
      enact(folder, told.accepted, told.after);
      const undone = await attempt(
        folder,
        () => rollBack(ws, written),
        told.rolledBack,
        told.mayRefuse,
        `rollback of ${label}`,
      );
      tally[!undone ? 'refusedRollback' : undone.merged.length > 0 ? 'mergedBack' : 'rolledBack']++;
      if (told.untouchedAfter) expect(diskState(folder, ['.keep']), label).toEqual(stateOf(told.before));
    }

    const stories = await fc.sample(story, { seed: SEED, numRuns: CASES, unbiased: true });
    for (let first = 0; first < CASES; first += BATCH) {
      const batch = stories.slice(first, first + BATCH).map(tell);
      const folderOf = (top, n) => `${top}/stories/${first + n}`;
      for (const [n, told] of batch.entries()) enact(folderOf(root, n), new Map(), told.start);
      const { baseTree, resultTree } = await agentChange(ws, (dir) => {
        for (const [n, told] of batch.entries()) enact(folderOf(dir, n), told.start, told.agent);
      });
      const changed = (await treeChanges(ws.store, baseTree, resultTree)).map(({ path }) => path);
      for (const [n, told] of batch.entries()) {
        const own = changed.filter((path) => path.startsWith(`stories/${first + n}/`));
        const change = { baseTree, resultTree: await overlayTree(ws, baseTree, resultTree, own) };
        // A long run goes on after a failure, to show every story that fails.
        await follow(told, folderOf(root, n), change, `story ${first + n} of seed ${SEED}`).catch((error) => {
          console.error(error.message);
          failures.push(error);
        });
        rmSync(folderOf(root, n), { recursive: true });
      }
    }
    if (process.env.WORKSPACE_CASES) console.log(tally);
    if (failures.length > 0) throw failures[0];
    expect(Math.min(...Object.values(tally)), JSON.stringify(tally)).toBeGreaterThan(0);
  },
);
