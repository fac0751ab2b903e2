import { lintSource } from '@secretlint/core';
import { secretLintProfiler } from '@secretlint/profiler';
import { rules } from '@secretlint/secretlint-rule-preset-recommend';
import type { Secret } from './secret.ts';

// The profiler is on by default and keeps over a hundred marks for every call, for ever.
secretLintProfiler.setEnabled(false);

/**
 * How the tokens of each secretlint rule begin. Only the words that begin so are linted, since secretlint passes over
 * its whole input once for each of its patterns.
 *
 * Null leaves a rule out. `filter-comments` lets a comment hide a secret. The others report a whole file or URL, or
 * need a whole key; credentials.ts and private-keys.ts find the secret part alone.
 */
export const TOKEN_STARTS: Record<string, RegExp | null> = {
  '1password': /ops_ey/,
  anthropic: /sk-ant-/,
  aws: /A[KS]IA[A-Z0-9]{16}/,
  cloudflare: /cf(?:k|ut|at)_/,
  databricks: /dapi[A-Fa-f0-9]{32}/,
  docker: /dckr_pat_/,
  figma: /figd_/,
  github: /gh[pousr]_|github_pat_/,
  gitlab: /glpat-/,
  grafana: /gl(?:c|sa)_/,
  groq: /gsk_/,
  'hashicorp-vault': /hv[sbr]\./,
  huggingface: /hf_[a-zA-Z]{34}/,
  linear: /lin_api_/,
  notion: /ntn_\d/,
  npm: /npm_[A-Za-z0-9]{36}/,
  openai: /sk-(?:proj-|svcacct-|admin-|[a-zA-Z0-9]{20})/,
  sendgrid: /SG\.\w{16}/,
  shopify: /shp(?:pa|ca|at|ss)_/,
  slack: /x(?:ox[bpaor]|app)-\d|https:\/\/hooks\.slack\.com\//,
  stripe: /[sr]k_(?:live|test)_/,
  tailscale: /tskey-/,
  vercel: /vc[piark]_/,
  basicauth: null,
  'database-connection-string': null,
  'filter-comments': null,
  gcp: null,
  privatekey: null,
};

const kindOf = (ruleId: string) => ruleId.replace('@secretlint/secretlint-rule-', '');

const CONFIG = {
  rules: rules
    .filter((rule) => TOKEN_STARTS[kindOf(rule.meta.id)])
    .map((rule) => ({ id: rule.meta.id, rule, options: { enableIDScanRule: true } })),
};

const STARTS = Object.values(TOKEN_STARTS).flatMap((start) => start?.source ?? []);
const TOKEN_START = new RegExp(STARTS.join('|'), 'g');
const TOKEN_REST = /[\w+/=.:-]{16,12000}/y;
/** The end of a longer word, unless that letter closes a colour code or an escape such as `\n` or `%3D`. */
const INSIDE_WORD = /(?<!\[[\d;]*(?=m)|\\(?=[nrt])|%[\dA-F](?=[A-F]))[A-Za-z]$/;
/** secretlint compares each of its messages with every other. */
const WORDS_PER_LINT = 100;

interface Word {
  start: number;
  text: string;
}

function candidates(text: string): Word[] {
  const words: Word[] = [];
  let covered = 0;
  for (const { index: start } of text.matchAll(TOKEN_START)) {
    if (start < covered || INSIDE_WORD.test(text.slice(Math.max(0, start - 24), start))) continue;
    TOKEN_REST.lastIndex = start;
    const word = TOKEN_REST.exec(text)?.[0];
    if (!word) continue;
    words.push({ start, text: word });
    // A word that was cut short may end in the middle of another token, which then gets a word of its own.
    covered = start + Math.min(word.length, 10_000);
  }
  return words;
}

async function lint(words: Word[]): Promise<Secret[]> {
  const { messages } = await lintSource({
    source: { content: words.map((word) => word.text).join('\n'), filePath: 'text', contentType: 'text' },
    options: { config: CONFIG, noPhysicFilePath: true },
  });
  return messages.map(({ loc, range, ruleId }) => {
    const start = words[loc.start.line - 1]!.start + loc.start.column;
    return { start, end: start + range[1] - range[0], kind: kindOf(ruleId), generic: false };
  });
}

/** Formats that secretlint lacks, or knows at one length only. */
const OTHER_FORMATS: [kind: string, format: RegExp, generic: boolean][] = [
  ['anthropic', /sk-ant-[a-z]{3,5}\d\d-[\w-]{32,400}/g, false],
  ['google', /AIza[\w-]{35}(?![\w-])/g, false],
  ['pypi', /pypi-AgE[\w-]{50,1000}/g, false],
  ['sendgrid', /SG\.[\w-]{22}\.[\w-]{43}/g, false],
  ['json-web-token', /eyJ(?<![A-Za-z\d]{4}eyJ)[\w-]{10,400}\.eyJ[\w-]{10,8000}\.[\w-]{20,1400}/g, true],
];

/** Tokens that are known by their format. */
export async function findVendorTokens(text: string): Promise<Secret[]> {
  const secrets: Secret[] = [];
  const words = candidates(text);
  for (let at = 0; at < words.length; at += WORDS_PER_LINT) {
    secrets.push(...(await lint(words.slice(at, at + WORDS_PER_LINT))));
  }
  for (const [kind, format, generic] of OTHER_FORMATS) {
    for (const match of text.matchAll(format)) {
      secrets.push({ start: match.index, end: match.index + match[0].length, kind, generic });
    }
  }
  return secrets;
}
