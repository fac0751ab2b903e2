import { join, posix } from 'node:path';
import { escapeRegExp } from 'es-toolkit';
import * as z from 'zod';
import { splitFields } from '../../git/run.ts';
import { readJsonFile, writeJsonFile } from '../../ledger/json-file.ts';
import type { TreeId } from '../../record/change.ts';
import { RepoPath } from '../../record/path.ts';
import { digest } from '../digest.ts';
import type { Workspace } from '../workspace.ts';

export const UNREFERENCED = 'ignored in the checkout, and no test or source refers to it';

const MOST_NAMES = 200;
const MOST_FILES_A_NAME = 200;
/** These name ignored files without needing them. */
const NOT_SEARCHED = [
  '*ignore',
  '*.md',
  '*.rst',
  '*.adoc',
  '*.lock',
  '*-lock.*',
  '*.svg',
  '*MANIFEST.in',
  '*.gitattributes',
  '.github',
  '.vscode',
  '.countersign',
  '.worktreeinclude',
];
const EXCLUDED = NOT_SEARCHED.map((glob) => `:!${glob}`);
const MODULE = /\.([cm]?[jt]sx?|pyi?|rb|rs|php)$/;

const Found = z.object({ key: z.string(), files: z.array(z.array(RepoPath)) });

/** How a file or folder is spelled in a path or an import. Prose does not match. */
function patternOf(path: RepoPath, isFolder: boolean): string {
  const name = posix.basename(path);
  const stem = escapeRegExp(isFolder ? name : name.replace(MODULE, ''));
  const [word, notWord] = ['[A-Za-z0-9_]', '[^A-Za-z0-9_.-]'];
  const imported = `^[ \t]*(from|import|(pub )?mod) ((${word}|[. ,])*[. ])?${stem}([ .,;]|$)`;
  const asPath = `["'\`/]${stem}["'\`/]|(^|[ =(:])${stem}/`;
  const asFile = `(^|${notWord})${escapeRegExp(name)}($|[^A-Za-z0-9_-])`;
  if (isFolder || !name.includes('.')) return `${asPath}|${imported}`;
  return MODULE.test(name) ? `${asFile}|/${stem}(\\.[cm]?js)?["'\`]|${imported}` : asFile;
}

/** Tells the lines that load a module: by its name or, where a language loads folders, by its folder's. */
export function refersTo(file: RepoPath): (line: string) => boolean {
  const isFolderModule = /(^|\/)(index|__init__|mod)\.\w+$|\.(go|java|kt)$/.test(file) && file.includes('/');
  const pattern = new RegExp(isFolderModule ? patternOf(posix.dirname(file), true) : patternOf(file, false));
  return (line) =>
    /\b(import|from|require\w*|include|mod|use|load)\b|^\s*(\w+ )?"[\w./-]+"$/.test(line) && pattern.test(line);
}

/** For each ignored path, some of the tree's files that refer to it. */
export async function findReferences(
  ws: Workspace,
  tree: TreeId,
  entries: { path: RepoPath; isFolder: boolean }[],
): Promise<RepoPath[][]> {
  const patterns = entries.map(({ path, isFolder }) =>
    /^[ -~]+$/.test(posix.basename(path)) ? patternOf(path, isFolder) : '',
  );
  const searched = [...new Set(patterns)].filter(Boolean).slice(0, MOST_NAMES);
  if (searched.length === 0) return entries.map(() => []);
  const [cache, key] = [join(ws.folder, 'references'), digest([tree, searched])];
  let found = await readJsonFile(cache, Found);
  if (found?.key !== key)
    await writeJsonFile(cache, (found = { key, files: await search(ws, tree, entries, searched) }));
  return patterns.map((pattern) => found.files[searched.indexOf(pattern)] ?? []);
}

/** The files of a tree that hold one of the words. */
export async function filesNaming(ws: Workspace, tree: TreeId, words: string[]): Promise<RepoPath[]> {
  const plain = words.filter((word) => /^[ -~]+$/.test(word));
  if (plain.length === 0) return [];
  const args = ['grep', '-I', '-z', '-l', '-w', '-F', '-f', '-', tree, '--', ...EXCLUDED];
  const output = await ws.store.git(args, { input: `${plain.join('\n')}\n`, accepts: (status) => status === 1 });
  return splitFields(output).map((name) => name.slice(tree.length + 1));
}

/** Git finds the lines that hold a name at all, which is many times faster than having it match the patterns. */
async function search(ws: Workspace, tree: TreeId, entries: { path: RepoPath }[], patterns: string[]) {
  const stems = entries
    .map(({ path }) => posix.basename(path).replace(MODULE, ''))
    .filter((stem) => /^[ -~]+$/.test(stem));
  const args = ['grep', '-I', '-z', '-F', '-f', '-', tree, '--', ...EXCLUDED];
  const input = `${[...new Set(stems)].slice(0, 2 * MOST_NAMES).join('\n')}\n`;
  const output = await ws.store.git(args, { input, accepts: (status) => status === 1 });
  const matchers = patterns.map((pattern) => ({ pattern: new RegExp(pattern), files: new Set<RepoPath>() }));
  for (let at = 0; at < output.length;) {
    const name = output.indexOf(0, at);
    const end = output.indexOf(10, name);
    if (name < 0 || end < 0) break;
    const line = output.toString('utf8', name + 1, Math.min(end, name + 2000)).trimEnd();
    for (const { pattern, files } of /^\s*(#(?!\s*include|\[)|\/\/(?!go:)|\*\s)/.test(line) ? [] : matchers) {
      if (files.size < MOST_FILES_A_NAME && pattern.test(line))
        files.add(output.toString('utf8', at + tree.length + 1, name));
    }
    at = end + 1;
  }
  return matchers.map(({ files }) => [...files]);
}
