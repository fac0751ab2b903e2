import { join } from 'node:path';
import { readJsonFile, writeJsonFile } from '../../ledger/json-file.ts';
import { withLock } from '../../ledger/lock.ts';
import { LocalSetup } from '../../record/local-setup.ts';
import type { Workspace } from '../../workspace/workspace.ts';

const fileOf = ({ folder }: Workspace) => join(folder, 'local.json');

export async function readLocal(workspace: Workspace): Promise<LocalSetup> {
  return (await readJsonFile(fileOf(workspace), LocalSetup)) ?? LocalSetup.parse({});
}

export function updateLocal(
  workspace: Workspace,
  edit: (local: LocalSetup) => Partial<LocalSetup>,
): Promise<LocalSetup> {
  return withLock(fileOf(workspace), async () => {
    const local = await readLocal(workspace);
    const edited = { ...local, ...edit(local) };
    await writeJsonFile(fileOf(workspace), edited);
    return edited;
  });
}
