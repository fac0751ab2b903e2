import { existsSync } from 'node:fs';
import { withRoom } from '../../workspace/disk/trim.ts';
import { recoverWrites } from '../../workspace/recover.ts';
import type { RepositoryContext } from '../context.ts';

/** Settles any accept or rollback that a crash cut short. The ledger decides: a recorded write stands, any other is undone. */
export async function recover({ workspace, tasks, frontEnd }: RepositoryContext): Promise<void> {
  if (existsSync(workspace.folder)) await workspace.claim();
  const isRecorded = async (id: string, journal: string) => {
    const { decisions } = await (await tasks.find(id)).task();
    return decisions.some((decision) => 'written' in decision && decision.written?.journal === journal);
  };
  for (const { task, message } of await withRoom(workspace, () => recoverWrites(workspace, isRecorded))) {
    frontEnd.onRecovery?.(message);
    await (await tasks.find(task)).append({ type: 'progressed', text: message, notice: true });
  }
}
