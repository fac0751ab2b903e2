import { accessSync, constants, statSync } from 'node:fs';
import { delimiter, dirname, isAbsolute, join } from 'node:path';
import { Failure } from '../record/failure.ts';
import { isWindows } from '../base/platform.ts';

/** A relative entry of PATH would mean a folder of the scratch, where an agent writes. */
export function searchPath(): string[] {
  return (process.env.PATH ?? '').split(delimiter).filter((folder) => isAbsolute(folder));
}

export function isProgram(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return statSync(file).isFile();
  } catch {
    return false;
  }
}

export function isFolder(path: string): boolean {
  try {
    return statSync(path).isDirectory();
  } catch {
    return false;
  }
}

export function findProgram(name: string): string | undefined {
  return searchPath()
    .map((folder) => join(folder, name))
    .find(isProgram);
}

/** A program that every POSIX system has. The system's own copy is readable in any sandbox. */
export function systemProgram(name: string): string {
  return [`/usr/bin/${name}`, `/bin/${name}`].find(isProgram) ?? findProgram(name) ?? name;
}

/** The `bash.exe` on Windows' PATH is the launcher of WSL, so Git's is found from `git.exe`. */
function gitBash(): string | undefined {
  const git = findProgram('git.exe');
  const installs = [
    ...(git ? [join(dirname(git), '..'), join(dirname(git), '..', '..')] : []),
    join(process.env.ProgramFiles ?? 'C:\\Program Files', 'Git'),
  ];
  return installs.map((folder) => join(folder, 'bin', 'bash.exe')).find(isProgram);
}

export function findBash(): string {
  const bash = isWindows() ? gitBash() : systemProgram('bash');
  if (bash && isAbsolute(bash)) return bash;
  const install = isWindows() ? 'Git for Windows, which includes Git Bash' : 'bash';
  throw new Failure('usage', 'no-shell', `Commands need bash, and none was found. Install ${install}.`);
}
