import { LONGEST_LINE } from '../../agent/tools/excerpt.ts';
import { isHidden } from '../../policy/judge.ts';
import type { Policy } from '../../policy/policy.ts';
import type { RepoPath } from '../../record/path.ts';
import type { TreeFile } from '../../record/tree.ts';
import { isRequirements, lockfileFormat } from '../../ecosystems/packages/formats.ts';
import { HIDDEN } from '../../record/change.ts';
import { languageOf } from '../../ecosystems/syntax/language.ts';

/** About 60,000 tokens. A file is never split, since its owner must see all of it. */
const LARGEST_FOR_MODELS = 200_000;

const PROSE = /\.(?:mdx?|rst|txt|adoc|pot?|csv|tsv|svg|snap|map)$|(?:^|\/)(?:LICEN[CS]E|CHANGELOG|NOTICE|AUTHORS)$/i;

const WITHOUT_GRAMMAR: [RegExp, string][] = [
  [/\.[ch]$/, 'c'],
  [/\.(?:cc|[ch]pp|cxx)$/, 'c++'],
  [/\.cs$/, 'c#'],
  [/\.(?:rb|erb)$/, 'ruby'],
  [/\.php$/, 'php'],
  [/\.kts?$/, 'kotlin'],
  [/\.swift$/, 'swift'],
  [/\.scala$/, 'scala'],
  [/\.exs?$/, 'elixir'],
  [/\.dart$/, 'dart'],
  [/\.lua$/, 'lua'],
  [/\.p[lm]$/, 'perl'],
  [/\.vue$/, 'vue'],
  [/\.svelte$/, 'svelte'],
];

/** Null for a file that is not program source. */
export function languageName(path: RepoPath, text: string): string | null {
  const language = languageOf(path, text) ?? WITHOUT_GRAMMAR.find(([ending]) => ending.test(path))?.[1] ?? null;
  return language === 'tsx' ? 'typescript' : language;
}

/** Why no model needs to read a file. */
export function exemptionOf({ path, mode, size }: TreeFile, binary: boolean, policy: Policy): string | undefined {
  if (isHidden(policy, path)) return HIDDEN;
  if (mode === '120000') return 'a link';
  if (!size) return 'empty';
  if (binary) return 'binary';
  if (isRequirements(path)) return undefined;
  return lockfileFormat(path) ? 'a lockfile' : PROSE.test(path) ? 'prose or data' : undefined;
}

/** Why a model cannot be shown all of a file. */
export function obstacleIn({ size }: TreeFile, lines: string[]): string | undefined {
  if (size > LARGEST_FOR_MODELS) return `it is over ${LARGEST_FOR_MODELS / 1000} kB, too large for one agent`;
  return lines.some((line) => line.length > LONGEST_LINE)
    ? `it has lines of over ${LONGEST_LINE} characters`
    : undefined;
}
