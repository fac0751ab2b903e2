/** The commands that show tasks and their records. */
import * as z from 'zod';
import { readPage, searchText } from '../evidence/cite/pages.ts';
import { ExportFormat } from '../record/bundle.ts';
import { changedFileOf, TreeId } from '../record/change.ts';
import { RepoPath } from '../record/path.ts';
import { auditedFiles } from '../supervisor/audit/plan.ts';
import { exportTask } from '../supervisor/export/export.ts';
import { auditLines, idsOf, verifyLedgers } from '../supervisor/tasks/audit-log.ts';
import { lensStats } from '../supervisor/tasks/lens-stats.ts';
import {
  activity,
  conversation,
  diff,
  findFiles,
  liveDiff,
  patch,
  storedEvidence,
} from '../supervisor/tasks/reading.ts';
import { overviewOf } from '../task/views/overview.ts';
import { frozenTree } from '../workspace/trees.ts';
import { command } from './command.ts';
import { flag, id, text } from './inputs.ts';
import { OverviewFilter } from '../record/overview.ts';

const number = z.number().optional();
const whichDiff = { id, round: number, sinceLast: flag, masked: flag };
const file = { tree: TreeId, path: RepoPath };

export const READING = {
  list: command('reading', {}, ({ tasks }) => tasks.list()),
  show: command('reading', { id }, ({ tasks }, input) => tasks.get(input.id)),
  activity: command('reading', { id, after: number, upTo: number }, (repo, input) =>
    activity(repo, input.id, input.after, input.upTo),
  ),
  evidence: command(
    'reading',
    { id, evidence: text, firstLine: z.number().or(z.literal('end')).optional(), count: number },
    async (repo, input) => readPage(...(await storedEvidence(repo, input.id, input.evidence)), input),
  ),
  searchEvidence: command('reading', { id, evidence: text, text }, async (repo, input) =>
    searchText(...(await storedEvidence(repo, input.id, input.evidence)), input.text),
  ),
  conversation: command('reading', { id }, (repo, input) => conversation(repo, input.id)),
  liveFiles: command('reading', { id }, async (repo, input) => (await liveDiff(repo, input.id)).map(changedFileOf)),
  liveFile: command('reading', { id, path: RepoPath }, async (repo, input) =>
    (await liveDiff(repo, input.id)).filter(({ path }) => path === input.path),
  ),
  findFiles: command('reading', { id, text }, (repo, input) => findFiles(repo, input.id, input.text)),
  diff: command('reading', whichDiff, diff),
  patch: command('reading', whichDiff, patch),
  readFile: command('reading', file, ({ workspace }, { tree, path }) => frozenTree(workspace, tree).read(path)),
  readText: command('reading', file, ({ workspace }, { tree, path }) => frozenTree(workspace, tree).readText(path)),
  auditedFiles: command('reading', { id }, (repo, input) => auditedFiles(repo, input.id)),
  export: command(
    'reading',
    { id, format: ExportFormat, includeSecrets: flag, includeHidden: flag, includeDismissed: flag },
    (repo, input) => exportTask(repo, input.id, input.format, input),
  ),
  lensStats: command('reading', {}, lensStats),
  overview: command('reading', OverviewFilter.shape, async ({ tasks }, filter) =>
    overviewOf((await tasks.list()).tasks, filter),
  ),
  /** Of all tasks, damaged ones too, or of the one that `id` starts. */
  taskIds: command('reading', { id: id.optional() }, ({ tasks }, input) => idsOf(tasks, input.id)),
  /** JSON Lines, without their line breaks. */
  auditLog: command('reading', { id }, ({ tasks }, input) => auditLines(tasks, input.id)),
  verify: command('reading', { id: id.optional() }, ({ tasks }, input) => verifyLedgers(tasks, input.id)),
};
