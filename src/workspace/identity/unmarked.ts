/** The first release named a state folder by its checkout's path, and marked it with nothing else. */
import { readFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import * as z from 'zod';
import { namesIn, statOf } from '../../base/files.ts';
import { askGit, type Checkout } from '../../git/checkout.ts';
import { splitFields } from '../../git/run.ts';
import { Store } from '../../git/store.ts';
import { WorkIndex } from '../../git/work-index.ts';
import { countPresent, gitEntryOf } from './marks.ts';

const MOST_SAMPLED = 200;
const FirstEntry = z.object({ at: z.string(), event: z.object({ root: z.string() }) });

/** Where and when one of its tasks was made. */
async function someTask(folder: string): Promise<{ root: string; at: number } | undefined> {
  for (const id of namesIn(folder, 'tasks', ['EACCES'])) {
    try {
      const [line] = (await readFile(join(folder, 'tasks', id, 'events.jsonl'), 'utf8')).split('\n', 1);
      const { at, event } = FirstEntry.parse(JSON.parse(line!));
      return { root: event.root, at: Date.parse(at) };
    } catch {
      // A damaged ledger is reported when the tasks are listed.
    }
  }
  return undefined;
}

function wasThere(root: string, time: number): boolean {
  const born = gitEntryOf(root)?.birthtimeMs;
  return Boolean(born) && Number(born) <= time;
}

/** A rename usually stays in one folder. */
async function livesBeside(folder: string, checkout: Checkout): Promise<boolean> {
  const parent = dirname(checkout.root);
  for (const name of namesIn(parent, '', ['EACCES', 'EPERM'])) {
    if (await wasRenamedTo(folder, { ...checkout, root: join(parent, name) }).catch(() => false)) return true;
  }
  return false;
}

/**
 * For the folder of this path. The checkout is older than a task there, or else stands in for one that is gone: it has
 * a commit from before that task, and half the files of the last snapshot.
 */
export async function isOwnUnmarked(folder: string, checkout: Checkout): Promise<boolean> {
  const task = await someTask(folder);
  if (!task || wasThere(checkout.root, task.at) || !statOf(folder, 'store/index')) return true;
  const before = `--min-age=${Math.floor(task.at / 1000)}`;
  const older = await askGit(checkout.root, ['rev-list', '--max-count=1', before, '--all']);
  if (!older.trim() || (await livesBeside(folder, checkout))) return false;
  const rows = splitFields(await new Store(join(folder, 'store'), checkout).git(['ls-files', '-z', '--stage']));
  const ids = rows.filter((_, at) => at % Math.ceil(rows.length / MOST_SAMPLED) === 0).map((row) => row.split(' ')[1]!);
  return 2 * (await countPresent(checkout.root, ids)) >= ids.length;
}

/** For the folder of another path: the last snapshot's index has the inode and times of a file that is here now. */
export async function wasRenamedTo(folder: string, checkout: Checkout): Promise<boolean> {
  const task = await someTask(folder);
  if (!task || wasThere(task.root, task.at) || !wasThere(checkout.root, task.at) || !statOf(folder, 'store/index'))
    return false;
  const index = new WorkIndex(
    new Store(join(folder, 'store'), checkout),
    checkout.root,
    join(folder, 'store', 'index'),
  );
  const [listing, touched] = await Promise.all([index.listing(), index.touched()]);
  return touched.length < splitFields(listing).length;
}
