/** Installed packages name the folder that they were installed in. */
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { escapeRegExp } from 'es-toolkit';
import type { RepoPath } from '../record/path.ts';
import { quote } from '../record/text.ts';
import { makeParents } from './copy.ts';
import { onDisk, statOf } from './files.ts';
import { platform } from './platform.ts';

const LARGEST_SCRIPT = 1024 * 1024;

/** The bytes of a small text file with one folder's path put for another's. Undefined if it does not name that folder. */
export function relocated(root: string, path: RepoPath, from: string, to: string): Buffer | undefined {
  const stats = statOf(root, path);
  if (!stats?.isFile() || stats.size > LARGEST_SCRIPT) return undefined;
  const bytes = readFileSync(onDisk(root, path));
  if (bytes.includes(0)) return undefined;
  const raw = (text: string) => Buffer.from(text).toString('latin1');
  const before = bytes.toString('latin1');
  const moved = spellingsOf(raw(to));
  const after = spellingsOf(raw(from)).reduce(
    (text, old, at) =>
      text.replace(
        new RegExp(`${escapeRegExp(old)}(?![\\w.-])`, platform().hasWindowsNames ? 'gi' : 'g'),
        () => moved[at]!,
      ),
    before,
  );
  return after === before ? undefined : Buffer.from(withRunnableShebang(after, raw(to)), 'latin1');
}

/** On Windows a path also stands with doubled backslashes, as in Python's strings, and with slashes. */
function spellingsOf(path: string): string[] {
  return platform().hasWindowsNames ? [path.replaceAll('\\', '\\\\'), path.replaceAll('\\', '/'), path] : [path];
}

/** The kernel cuts a shebang at a space. These lines are a command to the shell, and a string to Python. */
function withRunnableShebang(script: string, folder: string): string {
  if (!/\s/.test(folder) || !script.startsWith(`#!${folder}`)) return script;
  const [line = '', program = '', flags = ''] = /^(\S*)(.*)/.exec(script.slice(2 + folder.length)) ?? [];
  const rest = script.slice(2 + folder.length + line.length);
  return `#!/bin/sh\n'''exec' ${quote(folder + program)}${flags} "$0" "$@"\n' '''${rest}`;
}

/** Writes a file of `source` into `writable` with one folder's path put for another's, if it names that folder. */
export function relocateInto(writable: string, source: string, path: RepoPath, from: string, to: string): void {
  const bytes = relocated(source, path, from, to);
  if (!bytes) return;
  makeParents(writable, path);
  rmSync(onDisk(writable, path), { force: true });
  writeFileSync(onDisk(writable, path), bytes, { mode: statOf(source, path)!.mode });
}
