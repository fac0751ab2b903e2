/** The rows of the Review view: each changed file, with its findings and comments below it. */
import { posix } from 'node:path';
import { groupBy } from 'es-toolkit';
import * as vscode from 'vscode';
import { type Finding, isStanding, type Severity } from '../../record/finding.ts';
import type { Comment } from '../../record/follow-up.ts';
import { displayPath, type RepoPath } from '../../record/path.ts';
import { count } from '../../record/text.ts';
import { actionsOn } from '../../task/finding-actions.ts';
import type { TaskView } from '../../task/panel/actions.ts';
import { type FindingFilter, passes, stateOf, testMarksByFile, viewedPaths } from '../../task/views/files.ts';
import type { Tone } from '../../task/views/task.ts';
import { capitalise, dotted, placeText } from '../../task/views/text.ts';
import { keyOf } from '../task-view.ts';
import { branch, icon, oneLine, type Row } from '../tasks/rows.ts';

/** A file's row has its `path`, and a finding's has its id. */
export type FileRow = Row & { path?: RepoPath; finding?: string; children?: FileRow[] };

const SEVERITIES: Record<Severity, [icon: string, tone: Tone]> = {
  high: ['error', 'bad'],
  medium: ['warning', 'warning'],
  low: ['info', 'neutral'],
  info: ['info', 'neutral'],
};
const STATUSES = { added: 'diff-added', modified: 'diff-modified', deleted: 'diff-removed', renamed: 'diff-renamed' };

const opening = (target: object) => ({ title: 'Open', command: 'countersign.openRow', arguments: [target] });

function findingRow({ address, task }: TaskView, finding: Finding, withPath: boolean): FileRow {
  const { id, title, severity, path, line, lenses } = finding;
  const state = stateOf(finding);
  const place = path !== null && withPath ? placeText(path, line) : line && `line ${line}`;
  const facts = dotted(state !== 'open' && capitalise(state), place || undefined, lenses.join(', '));
  return {
    id: `${keyOf(address)}/finding/${id}`,
    label: oneLine(title).replaceAll('`', ''),
    description: facts,
    tooltip: `${title}\n${capitalise(severity)} · ${facts}`,
    accessibilityInformation: { label: `${severity}: ${title}. ${facts}` },
    iconPath: isStanding(finding) ? icon(...SEVERITIES[severity]) : icon('circle-slash'),
    contextValue: actionsOn(task.actions, finding)
      .map((action) => `<${action}>`)
      .join(''),
    command: opening({ address, finding: id }),
    address,
    finding: id,
  };
}

function commentRow({ address }: TaskView, { id, text, by, at }: Comment): FileRow {
  return {
    id: `${keyOf(address)}/comment/${id}`,
    label: oneLine(text),
    description: `line ${at!.line}`,
    tooltip: `${by}, on ${placeText(at!.path, at!.line)}:\n${text}`,
    iconPath: icon('comment'),
    command: opening({ address, ...at }),
  };
}

/** A filter leaves out the files that have none of its findings. */
export function fileRows(view: TaskView, filter: FindingFilter, isFiltered: boolean): FileRow[] {
  const { address, task } = view;
  const shown = task.findings.filter((one) => passes(one, filter)).toSorted((a, b) => (a.line ?? 0) - (b.line ?? 0));
  const onLines = task.comments.filter(({ round, at, finding }) => round === task.round && at && !finding);
  const [findings, comments] = [
    groupBy(shown, ({ path }) => `/${path ?? ''}`),
    groupBy(onLines, ({ at }) => `/${at!.path}`),
  ];
  const [viewed, marks] = [viewedPaths(task), testMarksByFile(task)];
  const { Checked, Unchecked } = vscode.TreeItemCheckboxState;
  const files = task.files.flatMap(({ path, status, additions, deletions }) => {
    const own = findings[`/${path}`] ?? [];
    if (isFiltered && own.length === 0) return [];
    const [name, folder] = [displayPath(posix.basename(path)), displayPath(posix.dirname(path))];
    const children = [
      ...own.map((finding) => findingRow(view, finding, false)),
      ...(comments[`/${path}`] ?? []).map((comment) => commentRow(view, comment)),
    ];
    const facts = dotted(marks.get(path), own.length > 0 && count(own.length, 'finding'));
    const row: FileRow = {
      // The view remembers that a row without children was not expanded.
      id: `${keyOf(address)}/file/${children.length > 0}/${path}`,
      label: name,
      description: dotted(marks.get(path), folder !== '.' && folder),
      tooltip: `${displayPath(path)}\n${dotted(capitalise(status), `+${additions} −${deletions}`, facts)}`,
      accessibilityInformation: { label: dotted(displayPath(path), status, facts) },
      iconPath: icon(STATUSES[status]),
      checkboxState: task.actions.includes('comment')
        ? { state: viewed.has(path) ? Checked : Unchecked, tooltip: 'Viewed' }
        : undefined,
      command: opening({ address, path }),
      address,
      path,
    };
    return branch(row, children);
  });
  const changed = new Set<RepoPath | null>(task.files.map(({ path }) => path));
  const others = shown.filter(({ path }) => !changed.has(path)).map((finding) => findingRow(view, finding, true));
  if (others.length === 0 || task.files.length === 0) return [...files, ...others];
  return [...files, branch({ id: `${keyOf(address)}/elsewhere`, label: 'Elsewhere' }, others)];
}
