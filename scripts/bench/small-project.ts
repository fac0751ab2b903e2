import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { commitNewRepository } from '../../src/git/new-repository.ts';
import type { Api, FrontEnd } from '../../src/api/client.ts';
import { openApi } from '../../src/api/connect.ts';

const ASSETS = join(import.meta.dirname, '../../dist');

/** Runs `work` on a throwaway repository that has `committed` in its history and `edited` in its checkout. */
export async function inSmallProject<T>(
  { committed, edited = {} }: Record<string, Record<string, string>>,
  model: FrontEnd['model'],
  work: (api: Api) => Promise<T>,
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
    const api = await openApi(root, {
      assets: ASSETS,
      home: join(folder, 'state'),
      attended: false,
      model,
    });
    return await work(api).finally(() => api.close());
  } finally {
    rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  }
}
