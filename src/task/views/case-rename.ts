import type { CaseRename } from '../../record/change.ts';
import { displayPath } from '../../record/path.ts';
import { quote } from '../../record/text.ts';

/** `git mv` stages nothing else, and with `-k` passes over deleted files. It would move a folder into itself, so that goes by way of another name. */
export function unseenRenameText(rename: CaseRename): string {
  const [from, to] = [displayPath(rename.from), displayPath(rename.to)];
  const move = (source: string, target: string) => `git mv -k -- ${quote(source)} ${quote(target)}`;
  const command = rename.isFolder ? `${move(from, `${to}.moving`)} && ${move(`${to}.moving`, to)}` : move(from, to);
  return `Git has not seen that ${from} is now ${to}, so a commit would keep the old name. Run \`${command}\`.`;
}
