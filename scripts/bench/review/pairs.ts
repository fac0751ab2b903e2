import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { Failure, messageOf } from '../../../src/record/failure.ts';

const Version = z.string().regex(/^\d[\w.+-]*$/);
const Label = z.object({
  id: z.string().regex(/^\w[\w.-]*$/),
  package: z.string().regex(/^(?:@\w[\w.-]*\/)?\w[\w.-]*$/),
  flawed: Version,
  fixed: Version,
  flawed_integrity: z.string(),
  fixed_integrity: z.string(),
  cwe: z.string(),
  file: z.string(),
  /** In the flawed version. */
  lines: z.array(z.int()).min(1),
});
type Label = z.infer<typeof Label>;

/** A published flaw, with the text of its file in the version that has it and the version that fixes it. */
export interface Pair extends Label {
  texts: { flawed: string; fixed: string };
}

const MOST_BYTES = 256 * 2 ** 20;

export function npm(args: string[], cwd: string): string {
  // On Windows npm is a script, which only a shell can start.
  const shell = process.platform === 'win32';
  return execFileSync('npm', [...args, '--ignore-scripts', '--loglevel=error'], { cwd, shell, encoding: 'utf8' });
}

/** Packs a version once, checks it against the label every time, and reads one file out of it. Nothing in it is run. */
function textOf(label: Label, version: 'flawed' | 'fixed', cache: string): string {
  const spec = `${label.package}@${label[version]}`;
  const name = `${encodeURIComponent(spec)}.tgz`;
  const tarball = join(cache, name);
  if (!existsSync(tarball)) renameSync(join(cache, npm(['pack', spec], cache).trim().split('\n').at(-1)!), tarball);
  const [algorithm, digest] = label[`${version}_integrity`].split('-');
  if (createHash(algorithm!).update(readFileSync(tarball)).digest('base64') !== digest) {
    throw new Failure(
      'refused',
      'bad-integrity',
      `${spec} does not match the hash in its label. Delete ${tarball} and try again.`,
    );
  }
  const tar = (...args: string[]) =>
    execFileSync('tar', args, { cwd: cache, encoding: 'utf8', maxBuffer: MOST_BYTES, stdio: 'pipe' });
  const member = tar('-tzf', name)
    .split(/\r?\n/)
    .find((path) => path.slice(path.indexOf('/') + 1) === label.file);
  if (!member) throw new Failure('usage', 'bad-labels', `${spec} has no ${label.file}. Correct the label ${label.id}.`);
  return tar('-xzOf', name, '--', member);
}

export function loadPairs(labelsFile: string, cache: string): Pair[] {
  let labels: Label[];
  try {
    labels = z
      .array(Label)
      .min(1)
      .parse(JSON.parse(readFileSync(labelsFile, 'utf8')));
  } catch (error) {
    const cause = error instanceof z.ZodError ? z.prettifyError(error) : messageOf(error);
    throw new Failure(
      'usage',
      'bad-labels',
      `Cannot read labels from ${labelsFile}: ${cause}\ndocs/benchmarks.md describes the format.`,
    );
  }
  mkdirSync(cache, { recursive: true });
  return labels.map((label) => ({
    ...label,
    texts: { flawed: textOf(label, 'flawed', cache), fixed: textOf(label, 'fixed', cache) },
  }));
}
