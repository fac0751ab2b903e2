import { lstatSync, mkdtempSync, readdirSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { resolutionOf, OWN_MARK } from '../ledger/owner.ts';
import { isFolder } from './shell.ts';
import { platform } from '../base/platform.ts';

/** A socket's path has at most 103 bytes on macOS, and sandbox-runtime passes it to socat and bash unquoted. */
function systemTemp(): string {
  const usable = !platform().sandbox || (/^\/[\w./-]{1,34}$/.test(tmpdir()) && isFolder(tmpdir()));
  return usable ? tmpdir() : '/tmp';
}

const swept = new Set<string>();

/** A private folder, which the caller removes. If this process is killed, the next one that needs a folder does. */
export function makeTempFolder(parent = systemTemp()): string {
  if (!swept.has(parent)) sweepTempFolders(parent);
  return realpathSync(mkdtempSync(join(parent, `countersign-${OWN_MARK}-`)));
}

export function removeTempFolder(folder: string): void {
  try {
    rmSync(folder, { recursive: true, force: true, maxRetries: 2 });
  } catch {
    // It holds nothing of value, and a later sweep tries again.
  }
}

/** Removes this user's folders whose process is dead. */
export function sweepTempFolders(temp = systemTemp()): void {
  swept.add(temp);
  try {
    for (const name of readdirSync(temp)) {
      if (resolutionOf(/^countersign-(\w+)-\w{6}$/.exec(name)?.[1] ?? '') !== 'dead') continue;
      const owner = lstatSync(join(temp, name), { throwIfNoEntry: false })?.uid;
      if (owner === (process.getuid?.() ?? owner)) removeTempFolder(join(temp, name));
    }
  } catch {
    // Some systems let nobody list their temp folder.
  }
}
