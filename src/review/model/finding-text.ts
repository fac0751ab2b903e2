import type { RaisedFinding } from '../../record/finding.ts';
import { displayPath } from '../../record/path.ts';
import type { TaskRecord } from '../../record/task.ts';
import { splitDiff } from './diff-passes.ts';
import type { Reader } from './reader.ts';

const MOST_DIFF_CHARACTERS = 30_000;

function citedCode({ citations }: RaisedFinding, { evidence }: TaskRecord) {
  return citations.flatMap(({ evidence: id, lines }) => {
    const cited = evidence.find((one) => one.id === id);
    return cited?.kind === 'code' && lines ? [{ path: cited.path, side: cited.side, ...lines }] : [];
  });
}

/** A finding as another agent reads it. */
export function findingText(finding: RaisedFinding, task: TaskRecord): string {
  const { severity, title, detail, path } = finding;
  const places = citedCode(finding, task).map(
    ({ path: file, side, start, end }) =>
      `${displayPath(file)}:${start}${end > start ? `-${end}` : ''}${side === 'base' ? ' (before the change)' : ''}`,
  );
  const where = places.length ? places : path === null ? [] : [displayPath(path)];
  const logs = task.evidence.filter(
    ({ id, kind }) => kind === 'log' && finding.citations.some(({ evidence }) => evidence === id),
  );
  return [
    `${title} (${severity})`,
    detail,
    where.length && `At: ${where.join(', ')}`,
    ...logs.map((log) => `It cites evidence ${log.id}: ${log.title}`),
  ]
    .filter(Boolean)
    .join('\n');
}

/** The diff of the files that the findings cite or, if they cite none of it, its beginning. */
export async function diffAround(findings: RaisedFinding[], task: TaskRecord, reader: Reader): Promise<string> {
  const paths = new Set(findings.flatMap((finding) => citedCode(finding, task)).map(({ path }) => path));
  const cited = reader.diffs.filter(({ path, oldPath = path }) => paths.has(path) || paths.has(oldPath));
  const [pass] = (await splitDiff(cited.length ? cited : reader.diffs, reader.reviewContext.citations)).passes;
  if (!pass) return '';
  const cut = pass.text.length > MOST_DIFF_CHARACTERS;
  const text = cut ? pass.text.slice(0, pass.text.lastIndexOf('\n', MOST_DIFF_CHARACTERS)) : pass.text;
  return `# Diff${cut || pass.paths.size < reader.diffs.length ? ', in part. Read the files for the rest' : ''}\n${text}`;
}
