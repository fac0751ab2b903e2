import { cite } from '../evidence/changed-lines.ts';
import { judgePath } from '../policy/judge.ts';
import type { Policy } from '../policy/policy.ts';
import { type FileDiff, pathOnSide } from '../record/change.ts';
import type { DraftCitation, DraftFinding, LensReport } from '../record/draft.ts';
import type { Event } from '../record/event.ts';
import { displayPath, type RepoPath } from '../record/path.ts';

const BREACHES = {
  'outside-scope': "is outside the brief's scope",
  'outside-policy': 'is outside what the policy lets agents write',
  protected: 'is protected',
  reserved: 'is never written by agents',
  hidden: 'is a hidden path',
};

/** The paths whose writing the person allowed when asked. */
export function approvedWrites(events: readonly Event[]): Set<RepoPath> {
  const questions = new Map<string, string>();
  const approved = new Set<RepoPath>();
  for (const event of events) {
    if (event.type === 'asked' && event.question.kind === 'approval')
      questions.set(event.question.id, event.question.action);
    if ((event.type !== 'answered' && event.type !== 'settled') || event.answer.choice === 'deny') continue;
    const action = event.type === 'settled' ? event.action : questions.get(event.question);
    if (action?.startsWith('write ')) approved.add(action.slice('write '.length));
  }
  return approved;
}

/** Judges the frozen change itself, so it does not matter which tool or command wrote a file. */
export function reviewScope(
  diffs: FileDiff[],
  policy: Policy,
  approved: ReadonlySet<RepoPath> = new Set(),
): LensReport {
  const findings = diffs.flatMap((file) => {
    const paths = file.oldPath ? [file.path, file.oldPath] : [file.path];
    return paths.flatMap((path) => breach(file, path, policy, approved.has(path))).slice(0, 1);
  });
  return { findings, inspected: diffs.map(({ path }) => path), gaps: [] };
}

function breach(file: FileDiff, path: RepoPath, policy: Policy, approved: boolean): DraftFinding[] {
  const { permission, rule, cause } = judgePath(policy, 'implementer', 'write', path);
  if (permission === 'allow') return [];
  const denied = permission === 'deny';
  const asked = approved ? 'was changed with your approval' : 'may change only with approval';
  const lines = cause === 'hidden' ? [] : file.hunks.flatMap((hunk) => hunk.lines);
  const first = lines.find(({ kind }) => kind === 'added') ?? lines.find(({ kind }) => kind === 'removed');
  const line = first?.newLine ?? first?.oldLine ?? null;
  const citations: DraftCitation[] = [{ kind: 'file', path: file.path }];
  if (line !== null) {
    const side = first?.kind === 'added' ? 'result' : 'base';
    citations.push(cite(side, pathOnSide(file, side)!, line));
  }
  return [
    {
      rule: denied ? (cause ?? 'protected') : 'needs-approval',
      severity: approved && !denied ? 'info' : 'high',
      title: `${displayPath(path)} ${denied ? BREACHES[cause ?? 'protected'] : asked}`,
      detail: `The file was ${file.status}. The rule: ${rule}.`,
      path: file.path,
      line,
      citations,
    },
  ];
}
