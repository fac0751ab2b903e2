/** Tasks belong to a checkout, wherever it is moved. A folder keeps its name, so a move breaks nothing that runs. */
import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { dirname, join, parse } from 'node:path';
import { namesIn, pathUnder } from '../../base/files.ts';
import type { Checkout } from '../../git/checkout.ts';
import { readJsonFile, writeJsonFile } from '../../ledger/json-file.ts';
import { fold, speller } from '../spelling.ts';
import { countPresent, fileId, gitEntryOf, historyMarks, Marks } from './marks.ts';
import { isOwnUnmarked, wasRenamedTo } from './unmarked.ts';

const MOST_STAND_INS = 5;

/** The name is short because every scratch path starts with it, and Windows limits their length. */
const nameOf = (text: string) => createHash('sha256').update(text).digest('hex').slice(0, 10);
const marksFile = (folder: string) => join(folder, 'checkout.json');
const readMarks = (folder: string) => readJsonFile(marksFile(folder), Marks).catch(() => undefined);

/** Windows' drives under WSL open a folder by any case, and `realpath` leaves it as it was typed. */
function isSamePath(one: string, other: string): boolean {
  if (one === other || fold(one) !== fold(other)) return one === other;
  const listed = (path: string) => {
    const { root } = parse(path);
    return speller((folder) => namesIn(root, folder, ['EACCES', 'EPERM']))(pathUnder(root, path)!);
  };
  return existsSync(one) && existsSync(other) && listed(one) === listed(other);
}

/** A rename usually stays in one folder, and an inode cannot be looked up. */
function livesOn({ root, ids }: Marks): boolean {
  const beside = namesIn(dirname(root), '', ['EACCES', 'EPERM']).map((name) => join(dirname(root), name));
  return beside.some((folder) => ids.includes(fileId(folder) ?? ''));
}

/** A restored backup, a new clone or a new container at the same path, or a move to another disk. */
async function standsIn({ root }: Checkout, marks: Marks, own: () => ReturnType<typeof historyMarks>) {
  if (
    !isSamePath(marks.root, root) &&
    (gitEntryOf(marks.root) || !marks.origin || marks.origin !== (await own()).origin)
  )
    return false;
  if (livesOn(marks)) return false;
  const { origin, remote, commits } = await own();
  const isSame = (origin && origin === marks.origin) || (remote && remote === marks.remote);
  // Before the first commit there is no history to tell by.
  if (isSame || (marks.commits.length === 0 && (commits.length === 0 || !fileId(root)))) return true;
  return (await countPresent(root, marks.commits)) > 0;
}

/** The folder that has this checkout's state, or that is to have it. It writes nothing. */
export async function findStateFolder(home: string, checkout: Checkout): Promise<string> {
  const { root } = checkout;
  const [id, usual] = [fileId(root), join(home, nameOf(root))];
  // A bind mount or a snapshot of the disk shows the same inode at a second path.
  const isOwn = (marks?: Marks) =>
    id !== undefined && marks?.ids.includes(id) && (isSamePath(marks.root, root) || fileId(marks.root) !== id);
  if (isOwn(await readMarks(usual))) return usual;

  const folders = namesIn(home).filter((name) => /^[0-9a-f]{10}$/.test(name));
  const all = await Promise.all(
    folders.map(async (name) => ({ folder: join(home, name), marks: await readMarks(join(home, name)) })),
  );
  const known = all.find(({ marks }) => isOwn(marks));
  if (known) return known.folder;

  let history: ReturnType<typeof historyMarks> | undefined;
  const isHere = ({ folder, marks }: (typeof all)[number]) => (marks ? marks.root === root : folder === usual);
  for (const { folder, marks } of [...all.filter(isHere), ...all.filter((one) => !isHere(one))]) {
    const isTaken = marks
      ? standsIn(checkout, marks, () => (history ??= historyMarks(root)))
      : folder === usual
        ? isOwnUnmarked(folder, checkout)
        : wasRenamedTo(folder, checkout).catch(() => false);
    if (await isTaken) return folder;
  }
  for (let [folder, tries] = [usual, 0]; ; folder = join(home, nameOf(`${root} ${++tries}`))) {
    if (!existsSync(folder)) return folder;
  }
}

/** Records whose folder it is. When the checkout that it was made for comes back, the copies lose it. */
export async function markStateFolder(folder: string, { root }: Checkout): Promise<void> {
  const [id, old, history] = [fileId(root), await readMarks(folder), await historyMarks(root)];
  const earlier = old?.ids ?? [];
  const at = earlier.indexOf(id ?? '');
  const ids = at >= 0 ? earlier.slice(0, at + 1) : [...earlier.slice(0, MOST_STAND_INS), ...(id ? [id] : [])];
  const marks: Marks = { root, ids, ...history };
  if (JSON.stringify(marks) !== JSON.stringify(old)) await writeJsonFile(marksFile(folder), marks);
}
