import { execFileSync } from 'node:child_process';
import { appendFileSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { commitNewRepository } from '../../../src/git/new-repository.ts';
import type { Plan } from './plans.ts';

const FULL_FOR_MS = 1500;
const PART = "export const value = 'old';\n\nexport const a = 1;\nexport const b = 2;\nexport const c = 3;\n";
/** It runs the part that it is given, since a change that no test runs is never `clear`. */
const CHECK = "const { value } = await import(`./${process.argv[2]}`);\nprocess.exit(value === 'BROKEN' ? 1 : 0);\n";

export function filesUnder(root: string): Map<string, string> {
  const entries = readdirSync(root, { recursive: true, withFileTypes: true }).filter((one) => !one.isDirectory());
  const files = entries.map(({ parentPath, name }) => join(parentPath, name));
  return new Map(files.map((file) => [relative(root, file), readFileSync(file, 'latin1')]));
}

/** A checkout with staged, unstaged, untracked and ignored work, whose owner goes on typing and knows every byte. */
export async function createUser(disk: string, plans: Plan[]) {
  const root = join(disk, 'repo');
  const write = (path: string, text: string) => {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text);
  };
  for (const { path } of plans) write(path, PART);
  write('.gitignore', 'data/\n');
  write('package.json', '{ "type": "module" }\n');
  write('check.js', CHECK);
  await commitNewRepository(root, 'Start');
  for (const path of ['staged.txt', 'untracked.txt', 'data/ignored.db']) write(path, `${path} is the user's.\r\n`);
  execFileSync('git', ['add', 'staged.txt'], { cwd: root });
  const own = filesUnder(root);
  let full: Promise<void> | undefined;

  return {
    root,
    async type(path: string) {
      while (full) await full;
      const line = `// Typed by hand, ${own.get(path)!.length}.\n`;
      appendFileSync(join(root, path), line);
      own.set(path, own.get(path) + line);
    },
    fillDisk() {
      if (full) return;
      const ballast = join(disk, 'ballast');
      try {
        for (const megabytes = Buffer.alloc(8 << 20); ;) appendFileSync(ballast, megabytes);
      } catch (error) {
        if (error.code !== 'ENOSPC') throw error;
      }
      full = sleep(FULL_FOR_MS).then(() => {
        rmSync(ballast, { force: true });
        full = undefined;
      });
    },
    whenRoom: () => full,
    /** The paths, .git included, that are not the user's bytes with exactly these tasks' changes. */
    differences(accepted: Plan[]): string[] {
      const expected = new Map(own);
      for (const { path, added } of accepted)
        expected.set(path, own.get(path)!.replace("'old'", "'new'")).set(added, 'export {};\n');
      const found = filesUnder(root);
      return [...new Set([...expected.keys(), ...found.keys()])].filter((one) => expected.get(one) !== found.get(one));
    },
  };
}
export type User = Awaited<ReturnType<typeof createUser>>;
