import { existsSync } from 'node:fs';
import { basename, join } from 'node:path';
import { parseEnv } from 'node:util';
import ignore from 'ignore';
import { readSmallFile } from '../../ledger/small-file.ts';
import { isTractable } from '../../policy/patterns.ts';
import { literalScope } from '../../record/brief.ts';
import { Failure } from '../../record/failure.ts';
import type { RepoPath } from '../../record/path.ts';
import type { FrozenTree } from '../../record/tree.ts';
import { childOf, contentOf, isWithin, namesIn, pathUnder, statOf, walk } from '../../base/files.ts';
import { editableText } from '../text.ts';
import type { Workspace } from '../workspace.ts';
import { ECOSYSTEMS } from '../../ecosystems/ecosystems.ts';
import { listIgnored } from '../../git/checkout.ts';

const LARGEST_LIST_KB = 100;

/** Ignored files that the user has asked to have in scratches. */
export interface Included {
  files: RepoPath[];
  /** Those among them that only checks get. */
  granted: RepoPath[];
  /** Hidden files of the tree that checks get. */
  tracked: RepoPath[];
  /** Changes when one of them does. */
  stamp: unknown;
  /** Their values, to mask. */
  secrets: string[];
}

interface Asked {
  /** Git's list of ignored paths. */
  listing: RepoPath[];
  skipped: RepoPath[];
  granted: RepoPath[];
  tracked: RepoPath[];
  tree: FrozenTree;
}

/** `.worktreeinclude` is read from the checkout and never from a tree, so a change cannot ask for the user's files. */
export async function findIncluded(ws: Workspace, asked: Asked): Promise<Included> {
  const { tracked } = asked;
  const listed = await matching(ws, await includePatterns(ws), asked);
  const granted = await matching(ws, asked.granted.map(literalScope), asked);
  const texts = await Promise.all(tracked.map((path) => asked.tree.readText(path)));
  const more = granted.files.filter((path) => !listed.files.includes(path));
  return {
    files: [...listed.files, ...more],
    granted: more,
    tracked,
    stamp: [listed.stamp, granted.stamp, tracked],
    secrets: [...new Set([...listed.secrets, ...granted.secrets, ...texts.flatMap((text) => valuesIn(text ?? ''))])],
  };
}

/** The values in the included files and in the `granted` ones, for what happens outside a scratch. */
export async function includedValues(ws: Workspace, granted: RepoPath[]): Promise<string[]> {
  const patterns = [...(await includePatterns(ws)), ...granted.map(literalScope)];
  if (patterns.length === 0) return [];
  const listing = await listIgnored(ws.root);
  const names = ECOSYSTEMS.flatMap(({ environment }) => environment.packageFolders ?? []);
  const skipped = listing.map((entry) => entry.replace(/\/$/, '')).filter((path) => names.includes(basename(path)));
  return (await matching(ws, patterns, { listing, skipped })).secrets;
}

async function matching(ws: Workspace, patterns: string[], asked: Pick<Asked, 'listing' | 'skipped'>) {
  const included = { files: [] as RepoPath[], stamp: [] as unknown[], secrets: [] as string[] };
  if (patterns.length === 0) return included;
  const rules = ignore({ ignoreCase: false, allowRelativePaths: true }).add(patterns);
  const skipped = [...asked.skipped, pathUnder(ws.root, ws.home) ?? []].flat();
  const seen = new Set<RepoPath>();

  async function visit(path: RepoPath): Promise<void> {
    const stats = statOf(ws.root, path);
    if (!stats || skipped.some((folder) => isWithin(path, folder))) return;
    if (!rules.ignores(stats.isDirectory() ? `${path}/` : path)) {
      // An ignored folder may be huge, so it is searched only when a pattern names it.
      const named = stats.isDirectory() && patterns.some((pattern) => isNamedBy(pattern, path));
      for (const name of named ? namesIn(ws.root, path) : []) await visit(childOf(path, name));
      return;
    }
    for await (const entry of walk(ws.root, path)) {
      if (entry.stats.isDirectory() || !rules.ignores(entry.path) || /(^|\/)\.git(\/|$)/.test(entry.path)) continue;
      if (seen.size === seen.add(entry.path).size) continue;
      included.files.push(entry.path);
      included.stamp.push([entry.path, entry.stats.size, entry.stats.ctimeMs]);
      if (entry.stats.isFile() && entry.stats.size < 2 ** 16 && isConfiguration(entry.path)) {
        included.secrets.push(...valuesIn(editableText(await contentOf(ws.root, entry.path, entry.stats)) ?? ''));
      }
    }
  }

  for (const entry of asked.listing) await visit(entry.replace(/\/$/, ''));
  return included;
}

async function includePatterns(ws: Workspace): Promise<string[]> {
  const file = join(ws.root, '.worktreeinclude');
  if (!existsSync(file)) return [];
  const refuse = (problem: string) =>
    new Failure('usage', 'bad-worktreeinclude', `${file} ${problem}. Make it a short list of gitignore patterns.`);
  const text = editableText(await readSmallFile(file, LARGEST_LIST_KB, refuse));
  if (text === undefined) throw refuse('is not text');
  const patterns = text.split(/[\r\n]+/).filter((line) => line && !line.startsWith('#'));
  if (!patterns.every(isTractable)) throw refuse('has a pattern with too many **');
  return patterns;
}

function isNamedBy(pattern: string, folder: RepoPath): boolean {
  const literal = pattern.replace(/^\//, '').split(/[*?[]/)[0]!;
  return literal.startsWith(`${folder}/`) || (literal.endsWith('/') && folder.startsWith(literal));
}

/** Generated code is included too, and masking its words would garble every log. */
function isConfiguration(path: RepoPath): boolean {
  const name = path.slice(path.lastIndexOf('/') + 1);
  return /^\.|^[^.]*$|\.(env|vars|json|ya?ml|toml|ini|cfg|conf|properties|pem|key|txt|tfvars)$|secret|credential|local/i.test(
    name,
  );
}

const SHORTEST_SECRET = 6;
const COMMONPLACE =
  /^(localhost|127\.0\.0\.1|0\.0\.0\.0|development|production|testing|staging|default|enabled|disabled|postgres)$/i;

export function valuesIn(text: string): string[] {
  const values = text.split(/\r?\n/).flatMap((line) => {
    if (/^\s*(#|\/\/|-----|\[)/.test(line)) return [];
    const quoted = [...line.matchAll(/[=:]\s*(["'])(.+?)\1/g)].map((match) => match[2]!);
    if (quoted.length > 0) return quoted;
    return /^\s*([\w+/.-]+=*)\s*$/.exec(line)?.[1] ?? /[=:]\s*(.*?)(\s+#.*|[,;]?\s*)$/.exec(line)?.[1] ?? [];
  });
  const passwords = [...text.matchAll(/:\/\/[^\s:/@]*:([^\s@]+)@/g)].map((match) => match[1]!);
  const all = [...values, ...passwords, ...Object.values(parseEnv(text)).flatMap((value) => value?.split('\n') ?? [])];
  return all.filter(
    (value) => value.length >= SHORTEST_SECRET && !COMMONPLACE.test(value) && !/^[\w.-]+=$/.test(value),
  );
}
