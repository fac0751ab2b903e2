import { namesIn, walk } from '../../base/files.ts';
import type { Workspace } from '../workspace.ts';

const DEFAULT_LIMIT_MB = 5000;

const PARTS = {
  scratches: ['pool', 'trash'],
  'installs and setup output': ['cache'],
  snapshots: ['store'],
  'rollback journals': ['journals', 'reserve', 'recovered'],
};

export function limitOf(): number {
  const megabytes = Number(process.env.COUNTERSIGN_DISK_LIMIT_MB);
  return (megabytes > 0 ? megabytes : DEFAULT_LIMIT_MB) * 1e6;
}

/** What Countersign stores for this checkout. */
export async function diskUse(
  ws: Workspace,
): Promise<{ bytes: number; limit: number; parts: { name: string; bytes: number }[] }> {
  const rest = namesIn(ws.folder).filter((name) => !Object.values(PARTS).flat().includes(name));
  const parts = [];
  for (const [name, folders] of Object.entries({ ...PARTS, 'tasks and evidence': rest })) {
    let bytes = 0;
    for (const folder of folders) bytes += await sizeOf(ws.folder, folder);
    parts.push({ name, bytes });
  }
  return { bytes: parts.reduce((sum, part) => sum + part.bytes, 0), limit: limitOf(), parts };
}

/** A pack that is shared with the user's repository takes no room of its own. */
export async function sizeOf(root: string, folder = ''): Promise<number> {
  let bytes = 0;
  for await (const { path, stats } of walk(root, folder)) {
    if (stats.nlink === 1 || !path.startsWith('store/objects/pack/')) bytes += Math.max(stats.blocks * 512, stats.size);
  }
  return bytes;
}
