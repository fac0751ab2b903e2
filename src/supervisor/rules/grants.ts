import { join } from 'node:path';
import * as z from 'zod';
import { readJsonFile, writeJsonFile } from '../../ledger/json-file.ts';
import { withLock } from '../../ledger/lock.ts';
import type { Workspace } from '../../workspace/workspace.ts';

/** By digest, each with its words. */
const GrantsFile = z.record(z.string(), z.string());

/** Things that the person has said yes to in this workspace, until they take it back. They are kept outside the repository. */
export class Grants {
  private readonly file: string;

  constructor(workspace: Workspace, kind: 'policies' | 'approvals') {
    this.file = join(workspace.folder, `${kind}.json`);
  }

  async has(digest: string): Promise<boolean> {
    return Object.hasOwn(await this.read(), digest);
  }

  async list(): Promise<string[]> {
    return Object.values(await this.read());
  }

  add(digest: string, words = digest): Promise<void> {
    return withLock(this.file, async () => writeJsonFile(this.file, { ...(await this.read()), [digest]: words }));
  }

  /** Gives back those that it held. */
  forget(): Promise<string[]> {
    return withLock(this.file, async () => {
      const held = await this.list();
      await writeJsonFile(this.file, {});
      return held;
    });
  }

  private async read(): Promise<Record<string, string>> {
    return (await readJsonFile(this.file, GrantsFile)) ?? {};
  }
}
