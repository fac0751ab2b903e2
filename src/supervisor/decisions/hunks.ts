import { Failure } from '../../record/failure.ts';
import { displayPath, type RepoPath } from '../../record/path.ts';
import type { Round } from '../../record/task.ts';
import { nameSome } from '../../record/text.ts';
import { hunksOf } from '../../task/rounds.ts';

/** Part of a change, as a person names it. */
export interface Part {
  hunks?: string[];
  files?: RepoPath[];
}

export const namesPart = ({ hunks = [], files = [] }: Part) => hunks.length + files.length > 0;

/** The ids of the hunks that a part stands for. A renamed file answers to both its names. */
export function hunksIn(round: Pick<Round, 'files'>, { hunks = [], files = [] }: Part): string[] {
  const all = hunksOf(round);
  const isNamed = (file: Round['files'][number], name: RepoPath) => file.path === name || file.oldPath === name;
  refuseUnknown(
    'hunk',
    hunks.filter((id) => !all.includes(id)),
  );
  refuseUnknown(
    'file',
    files.filter((name) => !round.files.some((file) => isNamed(file, name))),
  );
  const whole = round.files.filter((file) => files.some((name) => isNamed(file, name)));
  return [...new Set([...hunks, ...hunksOf({ files: whole })])];
}

function refuseUnknown(kind: 'hunk' | 'file', names: string[]): void {
  if (names.length === 0) return;
  const message = `The change has no ${kind} ${nameSome(names.map(displayPath))}. Show the task to see its files and hunks.`;
  throw new Failure('usage', `unknown-${kind}`, message);
}
