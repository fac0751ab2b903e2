import { Failure, messageOf } from '../record/failure.ts';
import { displayPath, type RepoPath } from '../record/path.ts';
import { count, nameSome } from '../record/text.ts';
import { inTurn, type Workspace } from './workspace.ts';
import { saveEarlierCopies } from './write/earlier-copies.ts';
import { filesOf } from './write/edits.ts';
import type { Journal } from './write/journal-format.ts';
import { closeJournal, dropOpenJournal, enterPhase, openPhase, readOpenJournal } from './write/journal.ts';
import { removeTemporaries } from './write/temp-files.ts';
import { undoSteps } from './write/undo.ts';

export interface Recovery {
  task: string;
  outcome: 'finished' | 'undone';
  paths: RepoPath[];
  message: string;
}

/** Settles a write whose process died. The ledger decides: a write that it has is finished, and any other is undone. */
export async function recoverWrites(
  ws: Workspace,
  isRecorded: (task: string, journal: string) => Promise<boolean>,
): Promise<Recovery[]> {
  if (!openPhase(ws)) return [];
  // A live write holds the turn, so a journal that is still open afterwards has no owner.
  return inTurn(ws, async () => {
    const journal = await readOpenJournal(ws);
    if (!journal) return [];
    const { task } = journal;
    const paths = filesOf(journal.steps);
    const subject = `An interrupted write of task ${task} to ${count(paths.length, 'file')}`;
    const recorded = await isRecorded(task, journal.id);
    try {
      if (recorded) {
        await finishWrite(ws, journal);
        return [{ task, outcome: 'finished', paths, message: `${subject} was finished.` }];
      }
      const { edited, copies } = await undoWrite(ws, journal);
      const rest =
        edited.length > 0
          ? `, except in ${nameSome(edited.map(displayPath))}, where later edits overlap it. Check that by hand.${copies}`
          : `, so the checkout is as it was before that accept or rollback. You can try it again.${copies}`;
      return [{ task, outcome: 'undone', paths, message: `${subject} was undone${rest}` }];
    } catch (error) {
      const message = `${subject} could not be recovered: ${messageOf(error)}. Nothing is lost: put that right and try again.`;
      throw new Failure('incomplete', 'unfinished-write', message, { cause: error });
    }
  });
}

export async function finishWrite(ws: Workspace, journal: Journal): Promise<void> {
  await removeTemporaries(ws.root, journal);
  await closeJournal(ws, journal);
}

/** `edited` are the paths that had to stay as they are. `copies` tells of the files that have changed since, if any has. */
export async function undoWrite(ws: Workspace, journal: Journal): Promise<{ edited: RepoPath[]; copies: string }> {
  const outcome = { edited: [] as RepoPath[], copies: '' };
  if (openPhase(ws) === 'swapping') {
    outcome.edited = await undoSteps(ws, journal);
    const { folder, paths } = await saveEarlierCopies(ws, journal);
    if (paths.length > 0)
      outcome.copies = ` Something else has changed ${nameSome(paths.map(displayPath))} since. What was there before the write is kept in ${folder}.`;
    // The temporary files tell which steps were taken, so the journal must stop asking before they go.
    await enterPhase(ws, 'staging');
  }
  await removeTemporaries(ws.root, journal);
  await dropOpenJournal(ws);
  return outcome;
}
