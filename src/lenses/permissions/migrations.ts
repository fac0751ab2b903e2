import { isTestPath } from '../../ecosystems/test-files.ts';
import type { DraftFinding } from '../../record/draft.ts';
import { splitLines } from '../../record/text.ts';
import { lineFindings, type LineRule, onChange, type Subject, verbOf } from './subject.ts';

const FOLDER = /(^|\/)(migrations?|migrate|alembic\/versions|db\/changelog|drizzle)\//i;
/** Migrations are numbered or dated, unlike the code that runs them. */
const STEP = /\.sql$|\/(m|V)?\d[^/]*\.\w+$|\/versions\/[^/]+\.py$|\/db\/changelog\//;

const DESTRUCTIVE: LineRule = {
  rule: 'migration-destructive',
  severity: 'high',
  pattern:
    /\b(?:drop[\s_]*(?:table|column|schema|database)s?(?:IfExists)?|truncate\s+\w+|remove_?column|RemoveField|DeleteModel)\b|\bdelete\s+from\s+\S+\s*(?:;|["'])/i,
  title: 'A migration destroys data',
  detail: 'Rolling back the files does not bring the data back once it has run.',
};

const DIRECTION =
  /^\s*(?:--.*?\b|(?:export\s+|public\s+|async\s+|def\s+|fn\s+|function\s+|const\s+|(?:module\.)?exports\.)*)(up|down)(?:grade)?\b/i;

/** The lines of the step that undoes the migration. Dropping there is what it is for. */
function undoLines(text: string): Set<number> {
  const lines = new Set<number>();
  let undoing = false;
  for (const [at, line] of splitLines(text).entries()) {
    const direction = DIRECTION.exec(line)?.[1];
    if (direction) undoing = direction.toLowerCase() === 'down';
    if (undoing) lines.add(at + 1);
  }
  return lines;
}

export async function reviewMigrations(subject: Subject): Promise<DraftFinding[]> {
  const { path, diff } = subject;
  const isMigration = (each: string) =>
    FOLDER.test(each) && STEP.test(each) && !/\.(md|mdx|rst|json)$/.test(each) && !isTestPath(each);
  if (!isMigration(path) && !isMigration(diff.oldPath ?? '')) return [];
  const undo = undoLines(await subject.text('result'));
  const forward = /[/._-]down\.sql$/.test(path) ? [] : subject.added.filter(({ line }) => !undo.has(line));
  const destructive = lineFindings(subject, [DESTRUCTIVE], forward);
  if (diff.status === 'added') {
    const detail = 'It changes a database, which a rollback of the files cannot undo.';
    return destructive.length > 0
      ? destructive
      : [onChange(subject, { rule: 'migration-added', severity: 'low', title: 'Migration added', detail })];
  }
  const detail = 'A database that has already run it will differ from one that has not.';
  const title = `An existing migration is ${verbOf(subject)}`;
  return [...destructive, onChange(subject, { rule: 'migration-edited', severity: 'medium', title, detail })];
}
