import { posix } from 'node:path';
import { folderOf } from '../../evidence/command.ts';
import type { Check } from '../../record/check.ts';
import type { RepoPath } from '../../record/path.ts';

/** A runner that is given no files of its own, so that one more word picks the only file to run. */
const TAKES_FILES =
  /^(npx )?(node --test|vitest( run)?|jest|mocha|tap|(python[\d.]* -m )?pytest)( --?[\w-]+(=[\w./-]+)?)*$/;
const SCRIPT = /^(npm|pnpm|yarn) (?:run )?([\w:-]+)$/;

/**
 * The form of a check that runs one new test file and little else, where that is plain from its command. A reproduction
 * takes three runs, which a whole slow suite would make unusable.
 */
export function narrowedForm(check: Check, scripts: Record<string, string>, path: RepoPath): string | undefined {
  const { run, targeted } = check;
  if (targeted) return targeted;
  if (TAKES_FILES.test(run)) return `${run} {files}`;
  const [, tool, name = ''] = SCRIPT.exec(run) ?? [];
  if (tool && TAKES_FILES.test(scripts[name] ?? '')) return `${run}${tool === 'npm' ? ' --' : ''} {files}`;

  const inFolder = posix.relative(`/${folderOf(check)}`, `/${path}`);
  if (run === 'go test ./...' && /^[\w./-]+$/.test(inFolder)) return `go test ./${posix.dirname(inFolder)}`;
  const target = /^tests\/(\w+)\.rs$/.exec(inFolder)?.[1];
  return target && /^cargo test( --[a-z][\w-]*)*$/.test(run) ? `${run} --test ${target}` : undefined;
}
