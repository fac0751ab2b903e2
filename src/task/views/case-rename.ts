import type { CaseRename } from '../../record/change.ts';
import { displayPath } from '../../record/path.ts';
import { quote } from '../../record/text.ts';

/** `git mv` cannot give a folder another case there, and these two commands serve files too. */
export function unseenRenameText(rename: CaseRename): string {
  const [from, to] = [displayPath(rename.from), displayPath(rename.to)];
  return `Git has not seen that ${from} is now ${to}, so a commit would keep the old name. Run \`git rm -rq --cached -- ${quote(from)}; git add -- ${quote(to)}\`.`;
}
