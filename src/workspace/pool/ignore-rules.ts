import ignore, { type Ignore } from 'ignore';
import { isTractable } from '../../policy/patterns.ts';
import { literalScope } from '../../record/brief.ts';
import type { RepoPath } from '../../record/path.ts';
import { parentOf } from '../../base/files.ts';

/** Tools make these unasked, and they are no part of a change even where the repository forgets to say so. */
export const ALWAYS_IGNORED = '__pycache__/\nnode_modules/\n';

/**
 * Git's ignore rules, with each folder's `.gitignore` taken from `rulesIn` and not from the disk, where an agent can
 * change it. Ask about a folder before its content. Git ignores case where the checkout's disk does.
 */
export function ignoreRules(
  outermost: string,
  rulesIn: (folder: RepoPath) => Promise<string | undefined>,
  ignoreCase: boolean,
): (path: RepoPath, isFolder: boolean) => Promise<boolean> {
  const fresh = () => ignore({ ignoreCase, allowRelativePaths: true });
  const known = new Map<RepoPath, Ignore>();
  async function rulesFor(folder: RepoPath): Promise<Ignore> {
    let rules = known.get(folder);
    if (rules) return rules;
    rules = folder === '' ? fresh().add(outermost) : await rulesFor(parentOf(folder));
    const own = (await rulesIn(folder))
      ?.split(/\r?\n/)
      .filter((line) => line.trim() && !line.startsWith('#') && isTractable(line));
    if (own)
      rules = fresh()
        .add(rules)
        .add(own.map((line) => fromRoot(folder, line)));
    known.set(folder, rules);
    return rules;
  }
  return async (path, isFolder) => (await rulesFor(parentOf(path))).ignores(isFolder ? `${path}/` : path);
}

function fromRoot(folder: RepoPath, line: string): string {
  if (folder === '') return line;
  const negation = line.startsWith('!') ? '!' : '';
  const pattern = line.slice(negation.length);
  const anchored = pattern.trimEnd().slice(0, -1).includes('/');
  return `${negation}${literalScope(folder)}/${anchored ? pattern.replace(/^\//, '') : `**/${pattern}`}`;
}
