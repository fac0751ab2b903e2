import { execFileSync } from 'node:child_process';
import { mkdirSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { Failure, messageOf } from '../../src/record/failure.ts';
import type { Files, Project } from './case.ts';

/** A public project's commits, in a repository apart from the case's own, which thus holds no later history. */
export class FetchedProject {
  private readonly project: Project;
  private readonly folder: string;

  /** `from` is an address with `{repo}` in it. */
  constructor(project: Project, folder: string, from: string) {
    [this.project, this.folder] = [project, folder];
    mkdirSync(folder);
    const { repo, parent, commit } = project;
    const address = from.replace('{repo}', repo);
    this.run(`fetch ${repo} from ${address}`, 'git', 'init', '--quiet', '--bare', 'git');
    this.run(
      `fetch ${repo} from ${address}`,
      'git',
      '-C',
      'git',
      'fetch',
      '--quiet',
      '--depth=1',
      address,
      parent,
      commit,
    );
  }

  /** Makes the files of `root` those of one side. */
  checkOut(side: 'parent' | 'commit', root: string): void {
    const where = ['--git-dir=git', `--work-tree=${root}`];
    this.run('check out the project', 'git', ...where, 'read-tree', '--reset', '-u', this.project[side]);
  }

  /** Only what its tests need, and with no install script. */
  install(root: string): void {
    const flags = ['--prefix=.', '--ignore-scripts', '--no-package-lock', '--no-audit', '--no-fund'];
    this.run('install its packages', 'npm', 'install', ...flags, ...this.project.packages);
    renameSync(join(this.folder, 'node_modules'), join(root, 'node_modules'));
  }

  /** These files as the commit has them. */
  filesOf(paths: string[]): Files {
    const read = (path: string) =>
      this.run(`read ${path}`, 'git', '-C', 'git', 'show', `${this.project.commit}:${path}`);
    return Object.fromEntries(paths.map((path) => [path, read(path)]));
  }

  private run(purpose: string, program: string, ...args: string[]): string {
    try {
      return execFileSync(program, args, { cwd: this.folder, encoding: 'utf8', stdio: 'pipe' });
    } catch (error) {
      throw new Failure('usage', 'no-project', `Could not ${purpose}. ${messageOf(error)}`);
    }
  }
}
