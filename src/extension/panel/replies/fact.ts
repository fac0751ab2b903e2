import { type Finding, isStanding } from '../../../record/finding.ts';
import type { Tone } from '../../../task/views/task.ts';
import type { SummaryItem } from '../../../task/panel/replies.ts';
import { displayPath } from '../../../record/path.ts';
import type { Task } from '../../../record/task.ts';
import { nameSome } from '../../../record/text.ts';
import { someOf } from './trim.ts';

const MOST_DETAILS = 5;

export const fact = (
  label: string,
  headline: string,
  tone: Tone,
  details: string[] = [],
  tab?: SummaryItem['tab'],
): SummaryItem => ({
  label,
  headline,
  tone,
  tab,
  details: someOf(details, MOST_DETAILS),
});

export const raisedBy = ({ findings }: Task, lens: string) =>
  findings.filter((finding) => isStanding(finding) && finding.lenses.includes(lens));
export const finished = ({ lenses }: Task, lens: string) =>
  lenses.some(({ id, status }) => id === lens && status === 'done');
export const titles = (findings: Finding[]) => findings.map(({ title }) => title);
export const names = (files: { path: string }[]) =>
  nameSome(
    files.map(({ path }) => displayPath(path)),
    3,
  );
