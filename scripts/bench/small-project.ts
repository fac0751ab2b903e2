import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { commitNewRepository } from '../../src/git/new-repository.ts';
import { type Host, Supervisor } from '../../src/supervisor/supervisor.ts';

const ASSETS = join(import.meta.dirname, '../../dist');

/** Runs `work` on a throwaway repository that has `committed` in its history and `edited` in its checkout. */
export async function inSmallProject<T>(
  { committed, edited = {} }: Record<string, Record<string, string>>,
  model: Host['model'],
  work: (supervisor: Supervisor) => Promise<T>,
): Promise<T> {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'countersign-bench-')));
  const root = join(folder, 'repo');
  const write = (files: Record<string, string>) => {
    for (const [path, text] of Object.entries(files)) {
      mkdirSync(dirname(join(root, path)), { recursive: true });
      writeFileSync(join(root, path), text);
    }
  };
  try {
    write(committed);
    await commitNewRepository(root, 'Start');
    write(edited);
    const supervisor = await Supervisor.open(root, {
      assets: ASSETS,
      home: join(folder, 'state'),
      attended: false,
      model,
    });
    return await work(supervisor).finally(() => supervisor.close());
  } finally {
    rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  }
}
