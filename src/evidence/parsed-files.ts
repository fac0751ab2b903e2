import { remembered } from '../base/remembered.ts';
import type { Grammar } from '../ecosystems/syntax/grammar.ts';
import { grammarOf } from '../ecosystems/syntax/language.ts';
import { parse, type Syntax } from '../ecosystems/syntax/parse.ts';
import { type FileDiff, pathOnSide, type Side } from '../record/change.ts';
import type { RepoPath } from '../record/path.ts';
import type { FrozenTree } from '../record/tree.ts';

export interface ParsedFile extends Syntax {
  path: RepoPath;
  text: string;
  grammar: Grammar;
}

/** A change, with what it takes to parse its files. */
export interface ParsableChange {
  diffs: FileDiff[];
  trees: Record<Side, FrozenTree>;
  /** The folder of the built product, which holds the grammars. */
  assets: string;
}

const parsed = new WeakMap<FrozenTree, Map<RepoPath, Promise<ParsedFile | undefined>>>();

/** Undefined for a file that is missing, has no grammar, or is beyond the parser's limits. Each is parsed once. */
export function parsedFile(tree: FrozenTree, path: RepoPath, assets: string): Promise<ParsedFile | undefined> {
  if (!parsed.has(tree)) parsed.set(tree, new Map());
  return remembered(parsed.get(tree)!, path, async () => {
    const text = await tree.readText(path);
    const grammar = text === undefined ? undefined : grammarOf(path, text);
    const syntax = grammar && (await parse(text!, grammar.language, assets));
    return syntax && 'root' in syntax ? { ...syntax, path, text: text!, grammar } : undefined;
  });
}

export async function parsedSide({ trees, assets }: ParsableChange, diff: FileDiff, side: Side) {
  const path = pathOnSide(diff, side);
  const isLink = (side === 'base' ? diff.oldMode : diff.newMode) === '120000';
  return path === undefined || diff.binary || isLink ? undefined : parsedFile(trees[side], path, assets);
}
