import { escapeRegExp } from 'es-toolkit';
import { addedLines, cite } from '../evidence/changed-lines.ts';
import { isTestPath } from '../ecosystems/test-files.ts';
import { findSecrets } from '../policy/secrets.ts';
import type { Secret } from '../policy/secrets/secret.ts';
import type { FileDiff } from '../record/change.ts';
import type { DraftFinding, LensReport } from '../record/draft.ts';
import type { Severity } from '../record/finding.ts';
import type { RepoPath } from '../record/path.ts';
import { count } from '../record/text.ts';
import type { ChangeUnderReview, StaticLens } from './lens.ts';
import { SourceText } from '../ecosystems/syntax/node.ts';
import { worstFirst } from './worst-first.ts';
import type { Redactor } from '../policy/redact.ts';

/** A secret with its lines. The value is only compared, and never leaves this file. */
interface Located extends Pick<Secret, 'kind' | 'generic'> {
  value: string;
  first: number;
  last: number;
}

const MASK_OF_VALUE = '[redacted:value]';
const MOST_PER_FILE = 10;
const ILLUSTRATION = /(?:^|\/)(?:docs?|examples?|samples?)\/|\.(?:mdx?|rst|adoc|example|sample|template)$/i;
const STAND_IN = /x{12}|X{12}|0{12}|EXAMPLE/;

const NAMES: Record<string, string> = {
  'private-key': 'A private key',
  password: 'A password',
  'url-password': 'A password in a URL',
  key: 'An API key',
  secret: 'A secret',
  token: 'An access token',
  'json-web-token': 'A signed JSON web token',
  '1password': 'A 1Password token',
  anthropic: 'An Anthropic key',
  aws: 'An AWS credential',
  github: 'A GitHub token',
  gitlab: 'A GitLab token',
  'hashicorp-vault': 'A Vault token',
  huggingface: 'A Hugging Face token',
  npm: 'An npm token',
  openai: 'An OpenAI key',
  pypi: 'A PyPI token',
  sendgrid: 'A SendGrid key',
};

/** The whole file is searched, since a key's header or a value's name may stand on a line that did not change. */
async function locate(text: string): Promise<Located[]> {
  const secrets = await findSecrets(text);
  if (secrets.length === 0) return [];
  const file = new SourceText(text);
  return secrets.map(({ start, end, kind, generic }) => {
    const line = file.lineAt(start);
    return { kind, generic, value: text.slice(start, end), first: line, last: line };
  });
}

/** The lines of a key are one secret, and so is a value that is repeated. */
function distinct(secrets: Located[]): Located[] {
  const whole: Located[] = [];
  for (const secret of secrets) {
    const previous = whole.at(-1);
    if (secret.kind === 'private-key' && previous?.kind === 'private-key' && secret.first <= previous.last + 1) {
      previous.last = secret.last;
      previous.value += secret.value;
    } else {
      whole.push({ ...secret });
    }
  }
  const seen = new Set<string>();
  return whole.filter(({ value }) => !seen.has(value) && seen.add(value));
}

/** Tests and manuals are full of made-up passwords and throwaway keys. A vendor's token is live wherever it stands. */
function severityOf({ kind, generic, value }: Located, path: RepoPath): Severity {
  const madeUp = isTestPath(path) || ILLUSTRATION.test(path);
  if (generic) return madeUp ? 'low' : 'medium';
  if (kind === 'private-key') return madeUp ? 'medium' : 'high';
  return STAND_IN.test(value) ? 'low' : 'high';
}

function finding(secret: Located, path: RepoPath): DraftFinding {
  const name = NAMES[secret.kind] ?? `A ${secret.kind[0]!.toUpperCase()}${secret.kind.slice(1)} token`;
  const basis = secret.generic
    ? 'Its place and its look suggest a real credential.'
    : 'It has the format of a real one.';
  return {
    rule: secret.kind,
    severity: severityOf(secret, path),
    title: `${name} is added`,
    detail: `${basis} Once committed, anyone who can read the repository or its history can use it. Read it from the environment or a secret store, and revoke it if it was ever live.`,
    path,
    line: secret.first,
    citations: [cite('result', path, secret.first, secret.last)],
  };
}

/** The secrets that the changed files held before. One that is only moved or reformatted is not added. */
async function knownBefore({ diffs, trees }: ChangeUnderReview): Promise<Set<string>> {
  const known = new Set<string>();
  for (const diff of diffs.filter(({ deletions, binary }) => deletions > 0 && !binary)) {
    const before = await trees.base.readText(diff.oldPath ?? diff.path);
    for (const { value } of await locate(before ?? '')) known.add(value);
  }
  return known;
}

async function reviewFile(diff: FileDiff, text: string, before: () => Promise<Set<string>>): Promise<DraftFinding[]> {
  const added = new Set(addedLines(diff).map(({ line }) => line));
  const onAddedLines = (await locate(text)).filter(({ first }) => added.has(first));
  if (onAddedLines.length === 0) return [];
  const known = await before();
  const findings = distinct(onAddedLines.filter(({ value }) => !known.has(value)))
    .map((secret) => finding(secret, diff.path))
    .sort(worstFirst);
  const rest = findings.splice(MOST_PER_FILE);
  const [next] = rest;
  if (!next) return findings;
  return [...findings, { ...next, rule: 'more-secrets', title: `This file adds ${count(rest.length, 'more secret')}` }];
}

/** A value that only the checkout's private files have. A plain word among them may be in the change by chance. */
async function copiedValues(diff: FileDiff, redactor: Redactor): Promise<DraftFinding[]> {
  const added = addedLines(diff);
  const masked = (await redactor.text(added.map(({ text }) => text).join('\n'))).split('\n');
  const copy = added.find(({ text }, at) => {
    const around = masked[at]!.split(MASK_OF_VALUE);
    if (around.length === 1 || masked[at] === text) return false;
    const values = new RegExp(`^${around.map(escapeRegExp).join('(.+?)')}$`, 's').exec(text)?.slice(1);
    return !values?.every((value) => /^[A-Z]?[a-z]+$/.test(value));
  });
  if (!copy) return [];
  const detail =
    'It stands in a file or a variable that checks get and the repository does not show. Once committed, anyone who can read the repository can read it. Take it out, and read it from there.';
  const { path } = diff;
  const citations = [cite('result', path, copy.line)];
  return [
    {
      rule: 'private-value',
      severity: 'high',
      title: 'A private value is added',
      detail,
      path,
      line: copy.line,
      citations,
    },
  ];
}

export const secretsLens: StaticLens = {
  id: 'secrets',
  async review(change) {
    const report: LensReport = { findings: [], inspected: [], gaps: [] };
    let known: Promise<Set<string>> | undefined;
    const before = () => (known ??= knownBefore(change));
    for (const diff of change.diffs) {
      change.signal.throwIfAborted();
      if (diff.binary) continue;
      const text = diff.additions > 0 ? await change.trees.result.readText(diff.path) : '';
      if (text === undefined) {
        report.gaps.push({ path: diff.path, reason: 'it could not be read as text' });
        continue;
      }
      report.inspected.push(diff.path);
      report.findings.push(...(await reviewFile(diff, text, before)));
      if (change.redactor) report.findings.push(...(await copiedValues(diff, change.redactor)));
    }
    return report;
  },
};
