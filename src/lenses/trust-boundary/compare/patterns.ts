import { groupBy } from '../../../base/group-by.ts';
import type { Omission } from '../../../record/change.ts';
import type { DraftFinding } from '../../../record/draft.ts';
import type { Severity } from '../../../record/finding.ts';
import { shorten } from '../../../record/text.ts';
import { type Slowdown, slowdowns } from '../regex/backtracking.ts';
import type { Pattern } from '../survey-record.ts';
import type { ComparedFile } from './file.ts';
import { locate, type Located, pair } from './pairing.ts';
import { titled } from './wording.ts';

const GROWTHS: Slowdown['growth'][] = ['exponential', 'polynomial', 'restart'];
const EFFECTS: Record<Slowdown['growth'], string> = {
  exponential:
    'can match the same text in many ways, so a few dozen characters that fail to match can hang the process',
  polynomial:
    'can trade characters with another repeat, so a long text that fails to match takes quadratic time or worse',
  restart: 'is tried again from every position, so a long text that fails to match takes quadratic time',
};

/** The worst kind of growth of which `now` has more than `old`, unless it has less of a worse kind. */
function worsened(old: Slowdown[], now: Slowdown[]): Slowdown | undefined {
  for (const growth of GROWTHS) {
    const [before, after] = [old, now].map((all) => all.filter((slowdown) => slowdown.growth === growth)) as [
      Slowdown[],
      Slowdown[],
    ];
    if (after.length < before.length) return undefined;
    if (after.length > before.length)
      return after.find(({ repeat }) => !before.some((other) => other.repeat === repeat)) ?? after[0];
  }
  return undefined;
}

/** How many characters two patterns share at their starts and ends, as a part of the shorter. */
function likeness(a: string, b: string): number {
  const shorter = Math.min(a.length, b.length);
  let [head, tail] = [0, 0];
  while (head < shorter && a[head] === b[head]) head++;
  while (head + tail < shorter && a.at(-1 - tail) === b.at(-1 - tail)) tail++;
  return (head + tail) / Math.max(shorter, 1);
}

/** The pattern of the base that this one is an edit of: one that stood in its place, or one that looks like it. */
function predecessor(now: Located<Pattern>, gone: Located<Pattern>[]): Located<Pattern> | undefined {
  const score = (old: Located<Pattern>) =>
    likeness(old.item.source, now.item.source) +
    (old.place === now.place && Math.abs(old.line - now.line) <= 10 ? 0.5 : 0);
  const best = gone.reduce<Located<Pattern> | undefined>(
    (most, old) => (!most || score(old) > score(most) ? old : most),
    undefined,
  );
  return best && score(best) >= 0.5 ? best : undefined;
}

function rate({ growth }: Slowdown, { input }: Pattern, edited: boolean): Severity {
  if (growth === 'exponential') return input === 'remote' ? 'high' : 'medium';
  // Everyday patterns such as `\d+px` restart. That matters where someone else chooses the text, or as a regression.
  return growth === 'polynomial' || edited || input === 'remote' || input === 'caller' ? 'medium' : 'low';
}

/** Patterns that backtrack worse than before. Only those that the change touches are analysed. */
export function comparePatterns(files: ComparedFile[]): { findings: DraftFinding[]; gaps: Omission[] } {
  const text = ({ item }: Located<Pattern>) => `${item.source}/${item.flags.replace('g', '')}`;
  const { gone, added } = pair(
    locate(files, 'base', (survey) => survey.patterns),
    locate(files, 'result', (survey) => survey.patterns),
    [(found) => `${found.place} ${found.line} ${text(found)}`, (found) => `${found.place} ${text(found)}`, text],
  );
  const goneByFile = groupBy(gone, ({ file }) => file.diff.path);
  const findings: DraftFinding[] = [];
  const gaps: Omission[] = [];
  const reported = new Set<string>();
  for (const now of added) {
    const { item, file } = now;
    const { path } = file.diff;
    const slow = slowdowns(item);
    if (!slow) gaps.push({ path, reason: `the regular expression on line ${item.at.start} is too long to analyse` });
    if (!slow?.length) continue;
    const old = predecessor(now, goneByFile.get(path) ?? []);
    const worse = worsened((old && slowdowns(old.item)) ?? [], slow);
    if (!worse) continue;
    // A pattern that is only built from one that was reported has the same fault.
    const fault = `${path} ${worse.growth} ${worse.repeat}`;
    if (reported.has(fault) && !file.isChanged('result', item.at)) continue;
    reported.add(fault);
    findings.push({
      rule: 'slow-regex',
      severity: rate(worse, item, old !== undefined),
      ...titled(
        file,
        item.at.unit,
        (place) =>
          `A regular expression${place} now backtracks ${worse.growth === 'exponential' ? 'exponentially' : 'badly on long input'}`,
      ),
      detail: `In \`${shorten(item.source, 120)}\`, the repeat \`${shorten(worse.repeat, 60)}\` ${EFFECTS[worse.growth]}. Make it unambiguous, or limit the length of the input.`,
      path,
      line: item.at.start,
      citations: [file.cite('result', item.at), ...(old ? [file.cite('base', old.item.at)] : [])],
    });
  }
  return { findings, gaps };
}
