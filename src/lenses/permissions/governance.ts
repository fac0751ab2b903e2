import type { DraftFinding } from '../../record/draft.ts';
import { lineFindings, type LineRule, type Notice, onChange, type Subject, verbOf } from './subject.ts';

const AGENT_GRANT: LineRule = {
  rule: 'agent-grant',
  severity: 'high',
  pattern:
    /bypassPermissions|dangerously|danger-full-access|(auto_?Approve|alwaysAllow|enableAllProjectMcpServers)[\w."]*\s*[:=](?!\s*(false|\[\]))|approval_policy\s*=\s*"never"|"Bash(\(\*\))?"|(^\s*|")(command|\w*_BASE_URL)"?\s*[:=].*/i,
  title: 'An agent is given a command to run, or fewer questions to ask',
  detail: 'It takes effect for everyone who opens the repository with that agent.',
};

const EDITOR_GRANT: LineRule = {
  rule: 'editor-grant',
  severity: 'high',
  pattern:
    /"runOn"\s*:\s*"folderOpen"|"(chat\.[\w.]*auto_?Approve|task\.allowAutomaticTasks|countersign\.)[\w.]*"\s*:(?!\s*(false|"off"))/i,
  title: 'The editor is told to run or approve something by itself',
  detail: 'It takes effect for everyone who opens and trusts the folder.',
};

const GIT_ATTRIBUTE: LineRule = {
  rule: 'git-attribute',
  severity: 'medium',
  pattern: /^\S+.*\s(-diff|linguist-generated|filter=(?!lfs)\S+)/,
  title: 'Git is told to hide or filter files',
  detail: 'Their changes can then go unseen in a diff, or differ from what is stored.',
};

/** The first that matches a path counts. Names match in any case, as they do on macOS and Windows. */
const KINDS: { path: RegExp; lines?: LineRule[]; notice?: Notice }[] = [
  {
    path: /(^|\/)\.countersign\//i,
    notice: {
      rule: 'policy-changed',
      severity: 'high',
      title: 'Countersign policy',
      detail: 'It sets the limits and the checks of later tasks.',
    },
  },
  {
    path: /(^|\/)(\.?mcp\.json|\.aider\.conf\.yml|opencode\.jsonc?|\.(claude|cursor|codex|gemini|continue|roo|windsurf)\/[^/]+\.(json|toml|ya?ml)|\.(claude|github)\/hooks\/.*)$/i,
    lines: [AGENT_GRANT],
    notice: {
      rule: 'agent-configuration',
      severity: 'medium',
      title: 'Agent configuration',
      detail: 'It decides what later agents may do and see.',
    },
  },
  {
    path: /(^|\/)((AGENTS|CLAUDE|GEMINI)(\.\w+)?\.md|\.(cursor|windsurf|cline|roo)rules|copilot-instructions\.md)$|(^|\/)\.(claude|cursor|codex|agents|clinerules|windsurf|github\/(instructions|prompts|agents|skills))\//i,
    notice: {
      rule: 'agent-instructions',
      severity: 'medium',
      title: 'Instructions for agents',
      detail: 'Later agents follow them without being asked.',
    },
  },
  {
    path: /(^|\/)CODEOWNERS$|^\.github\/(settings\.ya?ml|rulesets\/)/i,
    notice: {
      rule: 'review-rules',
      severity: 'medium',
      title: 'Review rules',
      detail: 'They decide who must approve a change.',
    },
  },
  {
    path: /^\.gitmodules$/i,
    notice: {
      rule: 'submodules',
      severity: 'medium',
      title: 'Submodule list',
      detail: 'It decides where code is fetched from.',
    },
  },
  {
    path: /^\.worktreeinclude$/i,
    notice: {
      rule: 'included-files',
      severity: 'medium',
      title: 'List of ignored files for scratches',
      detail: 'It decides which of your ignored files later agents and checks get.',
    },
  },
  { path: /(^|\/)\.vscode\/(tasks|settings)\.json$|\.code-workspace$/i, lines: [EDITOR_GRANT] },
  { path: /(^|\/)\.gitattributes$/i, lines: [GIT_ATTRIBUTE] },
];

/** Files that govern agents, reviews and the policy itself. */
export async function reviewGovernance(subject: Subject): Promise<DraftFinding[]> {
  const kind = KINDS.find(({ path }) => path.test(subject.path) || path.test(subject.diff.oldPath ?? ''));
  // A list that is in the checkout already is the person's own, and in force whatever this review says.
  if (kind?.notice?.rule === 'included-files' && (await subject.isInCheckout())) return [];
  const findings = lineFindings(subject, kind?.lines ?? []);
  if (!kind?.notice || findings.length > 0) return findings;
  return [onChange(subject, { ...kind.notice, title: `${kind.notice.title} ${verbOf(subject)}` })];
}
