import { existsSync } from 'node:fs';
import { mkdir, open, readFile, rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { errnoOf, Failure } from '../../record/failure.ts';
import { namesIn } from '../../base/files.ts';
import type { Workspace } from '../workspace.ts';
import { isFolderStep } from './edits.ts';
import { decodeJournal, encodeJournal, type Journal } from './journal-format.ts';
import type { Intent } from './plan.ts';
import { platform } from '../../base/platform.ts';

/**
 * Writes take turns, so at most one journal is open. Its name is its phase: `staging` while the checkout differs only by
 * temporary files, and `swapping` while any path may have changed. When its write is complete, it is renamed to its id.
 */
const PHASES = ['staging', 'swapping'] as const;
type Phase = (typeof PHASES)[number];
const ID = /^[0-9a-f]{12}$/;

function fileOf(ws: Workspace, name: string): string {
  return join(ws.folder, 'journals', name);
}

/** Undefined when no journal is open. */
export function openPhase(ws: Workspace): Phase | undefined {
  return PHASES.find((phase) => existsSync(fileOf(ws, phase)));
}

/** Returns once the new phase would survive a power cut. */
export async function enterPhase(ws: Workspace, phase: Phase): Promise<void> {
  await rename(fileOf(ws, phase === 'staging' ? 'swapping' : 'staging'), fileOf(ws, phase));
  await syncFolder(fileOf(ws, ''));
}

export async function openJournal(ws: Workspace, journal: Journal): Promise<void> {
  const draft = fileOf(ws, 'draft');
  await mkdir(fileOf(ws, ''), { recursive: true, mode: 0o700 });
  try {
    const file = await open(draft, 'w', 0o600);
    try {
      for (const bytes of encodeJournal(journal)) await file.appendFile(bytes);
      await file.sync();
    } finally {
      await file.close();
    }
    await rename(draft, fileOf(ws, 'staging'));
  } catch (error) {
    await rm(draft, { force: true });
    throw error;
  }
}

export function closeJournal(ws: Workspace, journal: Journal): Promise<void> {
  return rename(fileOf(ws, 'swapping'), fileOf(ws, journal.id));
}

export function dropOpenJournal(ws: Workspace): Promise<void> {
  return rm(fileOf(ws, 'staging'), { force: true });
}

export async function readOpenJournal(ws: Workspace): Promise<Journal | undefined> {
  const phase = openPhase(ws);
  return phase && read(fileOf(ws, phase));
}

async function read(file: string): Promise<Journal | undefined> {
  try {
    return decodeJournal(await readFile(file), file);
  } catch (error) {
    if (errnoOf(error) === 'ENOENT') return undefined;
    throw error;
  }
}

/** The edits that lead from the bytes a write left to the bytes it found. */
export async function reversalOf(ws: Workspace, id: string): Promise<Intent> {
  const journal = ID.test(id) ? await read(fileOf(ws, id)) : undefined;
  if (!journal) {
    const message = `The record of what was written (journal ${id}) is gone, so it cannot be reversed. Undo the task's diff by hand.`;
    throw new Failure('refused', 'missing-journal', message);
  }
  const files = new Map(journal.steps.filter((step) => !isFolderStep(step)).map((step) => [step.path, step]));
  const renames = journal.renames.filter(([from, to]) => files.get(from)?.before && files.get(to)?.after);
  const moved = new Set(renames.flat());
  return {
    edits: [
      ...renames.map(([from, to]) => ({
        oldPath: to,
        path: from,
        from: files.get(to)!.after,
        to: files.get(from)!.before,
      })),
      ...[...files.values()]
        .filter(({ path }) => !moved.has(path))
        .map(({ path, before, after }) => ({ oldPath: path, path, from: after, to: before })),
    ],
    folders: journal.steps.filter(isFolderStep),
    keeps: () => Promise.resolve(false),
  };
}

/** Removes the closed journals of the tasks that are not kept. */
export async function pruneJournals(ws: Workspace, keep: (task: string) => boolean): Promise<void> {
  for (const id of namesIn(ws.folder, 'journals').filter((name) => ID.test(name))) {
    const journal = await read(fileOf(ws, id)).catch(() => undefined);
    if (journal && !keep(journal.task)) await rm(fileOf(ws, id));
  }
}

/** Makes renames in a folder durable, where the system can. */
export async function syncFolder(folder: string | Buffer): Promise<void> {
  if (platform().locksOpenFiles) return;
  const handle = await open(folder, 'r').catch(() => undefined);
  await handle?.sync().catch(() => undefined);
  await handle?.close();
}
