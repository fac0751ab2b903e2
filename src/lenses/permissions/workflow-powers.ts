import { isMap, isScalar, isSeq, LineCounter, parseDocument, isAlias, type Document } from 'yaml';
import type { Severity } from '../../record/finding.ts';
import { type Notice, Unreadable } from './subject.ts';

/** Something that a workflow is allowed or exposed to. Two with one `id` are the same power. */
interface Power extends Notice {
  id: string;
  line: number;
}

interface Leaf {
  /** The keys that lead to it. Positions in lists are left out. */
  path: string[];
  value: string;
  line: number;
  /** The value as written, which for a block starts a line early. */
  source: string;
}

const MOST_NODES = 50_000;
const MOST_DEPTH = 50;

function leavesOf(text: string): Leaf[] {
  const lineCounter = new LineCounter();
  const document: Document = parseDocument(text, { lineCounter, uniqueKeys: false });
  const [error] = document.errors;
  if (error) throw new Unreadable(`it is not valid YAML on line ${error.linePos?.[0].line ?? 1}`);
  const leaves: Leaf[] = [];
  let nodes = 0;
  function visit(node: unknown, path: string[], depth: number) {
    if (++nodes > MOST_NODES || depth > MOST_DEPTH)
      throw new Unreadable('its YAML is too large or too deep once its aliases are expanded');
    if (isAlias(node)) visit(node.resolve(document), path, depth + 1);
    if (isSeq(node)) for (const item of node.items) visit(item, path, depth + 1);
    if (isMap(node)) for (const { key, value } of node.items) visit(value ?? key, [...path, String(key)], depth + 1);
    if (isScalar(node) || (isMap(node) && node.items.length === 0)) {
      const [start = 0, end = 0] = node.range ?? [];
      const value = isScalar(node) ? (node.source ?? '') : '';
      leaves.push({ path, value, line: lineCounter.linePos(start).line, source: text.slice(start, end) });
    }
  }
  visit(document.contents, [], 0);
  return leaves;
}

/** Parts of an event that anyone who opens an issue or a pull request can write. */
const UNTRUSTED =
  /\$\{\{[^}]{0,200}?\b(github\.(?:head_ref|event\.[\w.*[\]]{0,80}\.(?:title|body|message|page_name|head_branch|head\.ref|head\.label|author\.(?:name|email))))\b/g;
/** With these a token can change the code or publish it. The others write comments and reports. */
const SHIPS_CODE = /^(everything|contents|actions|workflows|packages|deployments|id-token)$/;
const FORK_CODE = /pull_request\.(head\.(sha|ref)|merge_commit_sha)|github\.head_ref|refs\/pull\/|workflow_run\.head_/;

function powersAt({ path, value, line, source }: Leaf, privileged: boolean): Power[] {
  const powers: Power[] = [];
  const key = path.at(-1) ?? '';
  function add(rule: string, id: string, severity: Severity, title: string, detail: string, shownBy = '') {
    const below = source.slice(0, Math.max(0, source.indexOf(shownBy))).split('\n').length - 1;
    powers.push({ rule, id: `${rule} ${id}`, severity, title, detail, line: line + below });
  }

  const permissions = path[0] === 'jobs' ? path.slice(2) : path;
  if (permissions[0] === 'permissions' && /^write(-all)?$/.test(value)) {
    const scope = permissions[1] ?? 'everything';
    const who = path[0] === 'jobs' ? `The job ${path[1]}` : 'Every job';
    const detail = `${who} gets a token that can write to ${scope}, and so does each action and script that it runs.`;
    add(
      'workflow-permission',
      scope,
      SHIPS_CODE.test(scope) ? 'high' : 'medium',
      `A workflow gains write access to ${scope}`,
      detail,
    );
    if (path[0] !== 'jobs')
      add('workflow-permission', `${scope} for all`, 'medium', `Every job gains write access to ${scope}`, detail);
  }
  const trigger = path[0] === 'on' ? (path[1] ?? value) : '';
  if (/^(pull_request_target|workflow_run)$/.test(trigger)) {
    const detail = 'It then runs with secrets and a write token in response to pull requests from forks.';
    add('workflow-trigger', trigger, 'medium', `A workflow now runs on ${trigger}`, detail);
  }
  if (privileged && key === 'ref' && FORK_CODE.test(value)) {
    const detail = 'Anyone who opens a pull request can then have their code run with the secrets of this repository.';
    add('workflow-fork-code', '', 'high', 'A privileged workflow checks out the code of a fork', detail);
  }
  for (const [, field = ''] of key === 'run' || key === 'script' ? value.matchAll(UNTRUSTED) : []) {
    const detail = `${field} is pasted into the script before it runs, so whoever writes it can add commands. Pass it through env.`;
    add('workflow-injection', field, 'high', 'Text from outside becomes part of a workflow script', detail, field);
  }
  if ((key === 'secrets' && value === 'inherit') || /toJSON\(\s*secrets\s*\)/i.test(value)) {
    add(
      'workflow-secret',
      key,
      key === 'secrets' ? 'medium' : 'high',
      'A workflow hands on all secrets',
      'The receiver gets every secret, not only those that it needs.',
    );
  }
  for (const [, name = ''] of value.includes('${{')
    ? value.matchAll(/\bsecrets(?:\.|\[')(?!GITHUB_TOKEN\b)(\w+)/gi)
    : []) {
    add(
      'workflow-secret',
      name,
      'medium',
      `A workflow now reads the secret ${name}`,
      'Each step that is given it can send it anywhere.',
      name,
    );
  }
  if (key === 'uses' && !value.startsWith('./')) {
    const [action = '', version = ''] = value.split('@');
    const name = action.split('/').slice(0, 2).join('/').toLowerCase();
    const pinned = /^(sha256:)?[0-9a-f]{40,}$/.test(version);
    const detail = `It runs with the job's token and files${pinned ? '' : ', and its owner can change what a tag or branch points to'}.`;
    add(
      'workflow-action',
      name,
      pinned || /^(actions|github)\//.test(name) ? 'low' : 'medium',
      `A workflow now uses ${name}`,
      detail,
    );
    if (!pinned)
      add('workflow-action', `${name} unpinned`, 'medium', `${name} is no longer pinned to a commit`, detail);
  }
  if (path.includes('runs-on') && value === 'self-hosted') {
    add(
      'workflow-runner',
      '',
      'medium',
      'A workflow now runs on a self-hosted runner',
      'Its steps can reach that machine and its network.',
    );
  }
  if ((key === 'continue-on-error' && value === 'true') || (key === 'if' && /^(\$\{\{\s*)?false\b/.test(value))) {
    add(
      'workflow-gate',
      `${key} ${path[1]}`,
      'medium',
      'A step of CI can no longer fail the run',
      `${key}: ${value} is set in the job ${path[1]}.`,
    );
  }
  return powers;
}

/** The powers of a GitHub workflow or composite action, and the line on which it limits its token, if it does. */
export function readPowers(text: string): { powers: Power[]; limitedAt: number | undefined } {
  const leaves = leavesOf(text);
  const privileged = leaves.some(
    ({ path, value }) => path[0] === 'on' && /^(pull_request_target|workflow_run)$/.test(path[1] ?? value),
  );
  const limit = leaves.find(({ path }) => (path[0] === 'jobs' ? path[2] : path[0]) === 'permissions');
  return { powers: leaves.flatMap((leaf) => powersAt(leaf, privileged)), limitedAt: limit?.line };
}
