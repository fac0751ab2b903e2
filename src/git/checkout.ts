import { readFile, realpath, stat } from 'node:fs/promises';
import { homedir, userInfo } from 'node:os';
import { join, resolve } from 'node:path';
import { Failure } from '../record/failure.ts';
import type { RepoPath } from '../record/path.ts';
import { GITLINK } from './raw-diff.ts';
import { joinFields, runGit, splitFields, type GitCall } from './run.ts';

/** Where a checkout and its repository are. */
export interface Checkout {
  root: string;
  /** The git folder that all linked worktrees share. */
  gitDir: string;
  objectFormat: string;
}

/** A hook that starts us passes on variables that point git elsewhere, and filters must not see model keys. */
const WITHHELD =
  /^(GIT_(?!CONFIG_(GLOBAL|SYSTEM|NOSYSTEM|COUNT|KEY_|VALUE_)|AUTHOR_|COMMITTER_|CEILING_|EXEC_PATH|SSH)|ANTHROPIC_|OPENAI_)/i;

function userEnvironment(): NodeJS.ProcessEnv {
  const kept = Object.entries(process.env).filter(([name]) => !WITHHELD.test(name));
  return { ...Object.fromEntries(kept), GIT_OPTIONAL_LOCKS: '0', GIT_TERMINAL_PROMPT: '0', LANGUAGE: 'en' };
}

/** For everyday questions with short text answers, where the status 1 means that there is none. */
export async function askGit(folder: string, args: string[]): Promise<string> {
  return (await checkoutGit(folder, args, { accepts: (status) => status === 1 })).toString();
}

/** Plumbing on the user's repository, under the user's configuration, for output that is bytes. */
export async function checkoutGit(root: string, args: string[], call: GitCall = {}): Promise<Buffer> {
  return (await runGit(args, { ...call, cwd: root, env: { ...userEnvironment(), ...call.env } })).output;
}

export async function findCheckout(folder: string): Promise<Checkout> {
  const refuse = (message: string) => new Failure('usage', 'no-repository', message);
  if (!(await stat(folder).catch(() => undefined))?.isDirectory()) {
    throw refuse(`${folder} is not a folder. Open a folder of a git repository.`);
  }
  try {
    const answer = await askGit(folder, ['rev-parse', '--show-object-format', '--git-common-dir', '--show-toplevel']);
    const [objectFormat, gitDir, root] = answer.split('\n');
    return {
      root: await realpath(root!),
      gitDir: resolve(await realpath(folder), gitDir!),
      objectFormat: objectFormat!,
    };
  } catch (error) {
    if (!(error instanceof Failure) || error.code !== 'git-failed') throw error;
    const cause = String(error.cause).trim();
    if (/not a git repository/i.test(cause)) {
      throw refuse(`${folder} is not in a git repository. Run "git init" there, or open a folder that is in one.`);
    }
    throw refuse(`git cannot use ${folder} as a checkout: ${/^fatal: (.*)/ms.exec(cause)?.[1] ?? cause}`);
  }
}

export async function userName(root: string): Promise<string> {
  const settings = (await askGit(root, ['config', '-z', '--get-regexp', '^user\\.(name|email)$'])).split('\0');
  const [name, email] = ['name', 'email'].map(
    (key) => settings.findLast((one) => one.startsWith(`user.${key}\n`))?.split('\n')[1],
  );
  const who = name || systemUser();
  return email ? `${who} <${email}>` : who;
}

function systemUser(): string {
  try {
    return userInfo().username;
  } catch {
    // A container may run as a user that has no entry in the password file.
    return process.env.USER ?? 'unknown';
  }
}

/** The remote's branch comes first, because a local commit can move the local one. */
const DEFAULT_BRANCHES = [
  'refs/remotes/origin/HEAD',
  ...['refs/remotes/origin', 'refs/heads'].flatMap((place) => ['main', 'master', 'trunk'].map((n) => `${place}/${n}`)),
];

/** The full name of the ref that other branches are likeliest to be merged into. */
export async function defaultBranch(root: string): Promise<string | undefined> {
  const listing = await checkoutGit(root, ['for-each-ref', '--format=%(refname) %(symref)', ...DEFAULT_BRANCHES]);
  const refs = listing.toString().split('\n');
  const found = DEFAULT_BRANCHES.map((name) => refs.find((line) => line.startsWith(`${name} `))).find(Boolean);
  return found?.trim().split(' ').at(-1);
}

export async function readOnDefaultBranch(
  root: string,
  path: RepoPath,
): Promise<{ branch: string; bytes: Uint8Array } | undefined> {
  const ref = await defaultBranch(root);
  if (ref === undefined) return undefined;
  const entry = await checkoutGit(root, ['--literal-pathspecs', 'ls-tree', ref, '--', path]);
  const oid = /^\d+ blob (\w+)/.exec(entry.toString())?.[1];
  if (oid === undefined) return undefined;
  const bytes = await checkoutGit(root, ['cat-file', 'blob', oid]);
  return { branch: ref.replace(/^refs\/(remotes|heads)\//, ''), bytes };
}

/** Tracked paths, and untracked ones that are not ignored. An untracked nested repository ends with `/`. */
export async function listFiles(root: string, which: 'all' | 'untracked'): Promise<RepoPath[]> {
  return splitFields(await checkoutGit(root, ['ls-files', '-z', which === 'all' ? '-co' : '-o', '--exclude-standard']));
}

/** The tracked paths as sorted `-z` output. */
export function trackedListing(root: string): Promise<Buffer> {
  return checkoutGit(root, ['ls-files', '-z']);
}

/** Ignored paths. A folder that is ignored as a whole is one entry, which ends with `/`. */
export async function listIgnored(root: string): Promise<RepoPath[]> {
  return splitFields(await checkoutGit(root, ['ls-files', '-z', '-oi', '--directory', '--exclude-standard']));
}

/** Those of the paths, which need not exist, that git would not add. */
export async function ignoredAmong(root: string, paths: RepoPath[]): Promise<RepoPath[]> {
  if (paths.length === 0) return [];
  // It ends with 1 if it ignores none, and with 128 at a path in a submodule or beyond a link.
  const call = { input: joinFields(paths.map((path) => `./${path}`)), accepts: () => true };
  return splitFields(await checkoutGit(root, ['check-ignore', '-z', '--stdin'], call)).map((path) => path.slice(2));
}

export async function listSubmodules(root: string): Promise<RepoPath[]> {
  const entries = splitFields(await checkoutGit(root, ['ls-files', '-z', '--stage']));
  return entries.filter((entry) => entry.startsWith(GITLINK)).map((entry) => entry.slice(entry.indexOf('\t') + 1));
}

/** The ignore rules that no tree holds: the user's global ones, then the repository's `info/exclude`. */
export async function privateIgnoreRules({ root, gitDir }: Checkout): Promise<string> {
  const usual = join(process.env.XDG_CONFIG_HOME || join(homedir(), '.config'), 'git', 'ignore');
  const configured = await checkoutGit(root, ['config', '--type=path', '--default', usual, 'core.excludesFile']);
  const files = [resolve(root, configured.toString().trim()), join(gitDir, 'info', 'exclude')];
  return (await Promise.all(files.map((file) => readFile(file, 'utf8').catch(() => '')))).join('\n');
}
