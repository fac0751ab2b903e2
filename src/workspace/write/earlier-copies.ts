import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { onDisk, parentOf } from '../../base/files.ts';
import type { RepoPath } from '../../record/path.ts';
import type { Workspace } from '../workspace.ts';
import { sameContent } from './edits.ts';
import type { Journal } from './journal-format.ts';
import { look } from './temp-files.ts';

export interface EarlierCopies {
  folder: string;
  paths: RepoPath[];
}

/**
 * Verifies the disk after an undo. A file that is not as it was before the write may have lost bytes that only the
 * journal has, so those are saved where the person can open them. Nothing ever removes them.
 */
export async function saveEarlierCopies(ws: Workspace, { id, steps }: Journal): Promise<EarlierCopies> {
  const copies: EarlierCopies = { folder: join(ws.folder, 'recovered', id), paths: [] };
  for (const { path, before } of steps) {
    if (!before || before.kind === 'folder') continue;
    const found = await look(ws.root, path);
    if (found !== 'beyond' && sameContent(found, before)) continue;
    await mkdir(onDisk(copies.folder, parentOf(path)), { recursive: true, mode: 0o700 });
    await writeFile(onDisk(copies.folder, path), before.bytes, { mode: 0o600, flush: true });
    copies.paths.push(path);
  }
  return copies;
}
