import { posix } from 'node:path';
import * as z from 'zod';
import type { RepoPath } from '../../record/path.ts';
import type { FrozenTree } from '../../record/tree.ts';

const Manifest = z.object({ scripts: z.record(z.string(), z.string()).default({}) });

export async function packageScripts(tree: FrozenTree, folder: RepoPath): Promise<Record<string, string>> {
  const text = await tree.readText(posix.join(folder, 'package.json'));
  try {
    return Manifest.parse(JSON.parse(text?.trimStart() ?? '{}')).scripts;
  } catch {
    return {};
  }
}
