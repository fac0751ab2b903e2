import { execFile } from 'node:child_process';
import { existsSync, realpathSync, rmSync } from 'node:fs';
import { promisify } from 'node:util';
import { platform } from '../base/platform.ts';

/** Makes a first copy by the system's own command, which takes no room. False if it cannot, and then nothing is left. */
export async function cloneFolder(from: string, to: string, command = platform().cloneCommand): Promise<boolean> {
  if (!command || existsSync(to)) return false;
  const [program, ...flags] = command;
  try {
    await promisify(execFile)(program, [...flags, realpathSync(from), to], { env: {} });
    return true;
  } catch {
    rmSync(to, { recursive: true, force: true });
    return false;
  }
}
