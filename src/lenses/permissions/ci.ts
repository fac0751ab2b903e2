import type { DraftFinding } from '../../record/draft.ts';
import { SHELL_LINES } from './shell-lines.ts';
import { lineFindings, onChange, onLines, type Subject, Unreadable, verbOf } from './subject.ts';

const GITHUB = /^\.(github|gitea|forgejo)\/workflows\/[^/]+\.ya?ml$|(^|\/)action\.ya?ml$/;
const OTHER_CI =
  /(^|\/)(\.gitlab-ci\.ya?ml|\.travis\.yml|azure-pipelines[\w.-]*\.ya?ml|bitbucket-pipelines\.yml|\.?appveyor\.yml|\.drone\.yml|cloudbuild\.ya?ml|Jenkinsfile)$|^\.(circleci|buildkite|ci|woodpecker|gitlab\/ci)\//;

async function gainedPowers(subject: Subject): Promise<DraftFinding[]> {
  const { readPowers } = await import('./workflow-powers.ts');
  const after = readPowers(await subject.text('result'));
  let before: typeof after = { powers: [], limitedAt: undefined };
  try {
    before = readPowers(await subject.text('base'));
  } catch (error) {
    // A workflow that did not parse did not run, so all that it may now do is new.
    if (!(error instanceof Unreadable)) throw error;
  }
  const had = new Set(before.powers.map(({ id }) => id));
  const findings: DraftFinding[] = [];
  const reported = new Set<string>();
  for (const { id, line, ...notice } of after.powers) {
    if (had.has(id)) continue;
    had.add(id);
    // Of the powers that one line gives under one rule, the first says the most.
    if (reported.has(`${notice.rule} ${line}`)) continue;
    reported.add(`${notice.rule} ${line}`);
    // Without a `permissions` key the token had the repository's default rights, which may well have been wider.
    const isFirstLimit =
      notice.rule === 'workflow-permission' && before.limitedAt === undefined && !id.endsWith('everything');
    findings.push(onLines(subject, isFirstLimit ? { ...notice, severity: 'medium' } : notice, [line]));
  }
  if (before.limitedAt !== undefined && after.limitedAt === undefined) {
    const title = 'A workflow no longer limits its token';
    const detail =
      "Without a permissions key, the token has the repository's default rights, which can be to write everything.";
    findings.push(
      onLines(subject, { rule: 'workflow-permission', severity: 'medium', title, detail }, [before.limitedAt], 'base'),
    );
  }
  return findings;
}

export async function reviewCi(subject: Subject): Promise<DraftFinding[]> {
  const { path, diff, added, removed } = subject;
  if (!GITHUB.test(path) && !OTHER_CI.test(path)) return [];
  const powers = GITHUB.test(path) && diff.status !== 'deleted' ? await gainedPowers(subject) : [];
  const findings = [...powers, ...lineFindings(subject, SHELL_LINES)];
  if (findings.length > 0) return findings;
  const onlyVersions = [...added, ...removed].every(({ text }) => /^\s*(-\s+)?uses:|^\s*(#|$)/.test(text));
  const severity = diff.status === 'deleted' ? 'medium' : onlyVersions && diff.status === 'modified' ? 'info' : 'low';
  const detail = "It decides what is checked before a merge, and runs with the repository's credentials.";
  return [onChange(subject, { rule: 'ci-changed', severity, title: `CI configuration ${verbOf(subject)}`, detail })];
}
