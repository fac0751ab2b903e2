import { join } from 'node:path';
import { z } from 'zod';
import { readJsonFile, writeJsonFile } from '../ledger/json-file.ts';
import { withLock } from '../ledger/lock.ts';
import type { Workspace } from '../workspace/workspace.ts';

/** Things that the person has said yes to in this workspace, for good. They are kept outside the repository. */
export class Grants {
  private readonly file: string;

  constructor(workspace: Workspace, kind: 'policies' | 'approvals') {
    this.file = join(workspace.folder, `${kind}.json`);
  }

  async has(grant: string): Promise<boolean> {
    return (await this.all()).includes(grant);
  }

  add(grant: string): Promise<void> {
    return withLock(this.file, async () => writeJsonFile(this.file, [...new Set([...(await this.all()), grant])]));
  }

  private async all(): Promise<string[]> {
    return (await readJsonFile(this.file, z.array(z.string()))) ?? [];
  }
}
