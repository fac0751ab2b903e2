import { posix } from 'node:path';
import { folderOf, targetedForm } from '../../ecosystems/command.ts';
import type { Check } from '../../record/check.ts';
import type { RepoPath } from '../../record/path.ts';

/**
 * The form of a check that runs one new test file and little else, where that is plain from its command. A reproduction
 * takes three runs, which a whole slow suite would make unusable.
 */
export function narrowedForm(check: Check, scripts: Record<string, string>, path: RepoPath): string | undefined {
  const targeted = targetedForm(check, scripts);
  if (targeted) return targeted;

  const { run } = check;
  const inFolder = posix.relative(`/${folderOf(check)}`, `/${path}`);
  if (run === 'go test ./...' && /^[\w./-]+$/.test(inFolder)) return `go test ./${posix.dirname(inFolder)}`;
  const target = /^tests\/(\w+)\.rs$/.exec(inFolder)?.[1];
  return target && /^cargo test( --[a-z][\w-]*)*$/.test(run) ? `${run} --test ${target}` : undefined;
}
