import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { isWindows, platform } from './platform.ts';

/**
 * The per-user folder of stores, scratches and ledgers, shared by the editor and the command line. Two usual places
 * are unfit, and are used only where state is there already: that of macOS has a space, which breaks the scripts of
 * many projects, and that of a Snap is the editor's alone.
 */
export function stateHome(): string {
  if (process.env.COUNTERSIGN_HOME) return resolve(process.env.COUNTERSIGN_HOME);
  const usual = join(platform().userData(), 'countersign', isWindows() ? 'Data' : '');
  const plain = join(homedir(), '.local', 'share', 'countersign');
  if (usual.startsWith(join(homedir(), 'snap', '/'))) return existsSync(usual) ? usual : plain;
  return platform().name === 'macOS' && (existsSync(plain) || !existsSync(usual)) ? plain : usual;
}
