import { addedLines, removedLines } from '../../evidence/changed-lines.ts';
import { isTestPath } from '../../ecosystems/test-files.ts';
import { type FileDiff, type Omission, pathOnSide, type Side } from '../../record/change.ts';
import type { ChangeUnderReview } from '../lens.ts';
import { grammarOf } from '../../ecosystems/syntax/language.ts';
import { parse } from '../../ecosystems/syntax/parse.ts';
import { readScopes, type Scope } from './cases.ts';

export interface TestFile extends Record<Side, Scope[]> {
  diff: FileDiff;
}

/** Fixtures, which may be broken on purpose, mention no test. */
const MENTIONS_TEST = /\b([xf]?(it|describe|test)|assert|expect|should)\b|test_|Test|assert[A-Z]/;

async function scopesOn(side: Side, diff: FileDiff, change: ChangeUnderReview): Promise<Scope[] | string> {
  const path = pathOnSide(diff, side);
  const grammar = path === undefined ? undefined : grammarOf(path);
  if (path === undefined || !grammar || !(grammar.dialect.inlineTests || isTestPath(path))) return [];
  const { language, dialect } = grammar;
  const text = await change.trees[side].readText(path);
  if (text === undefined) return 'it is not text';
  const holdsTests = isTestPath(path)
    ? (dialect.mayHoldTests?.(path) ?? MENTIONS_TEST.test(text))
    : dialect.inlineTests?.test(text);
  if (!holdsTests) return [];
  const syntax = await parse(text, language, change.assets);
  if ('reason' in syntax) return syntax.reason;
  // Syntax that the grammar lacks does no harm where nothing changed.
  const changed = syntax.errors.length === 0 ? [] : side === 'base' ? removedLines(diff) : addedLines(diff);
  const error = syntax.errors.find((each) => changed.some(({ line }) => each.line <= line && line <= each.endLine));
  if (error && diff.status !== 'deleted') return `it has a syntax error on line ${error.line}`;
  const scopes = readScopes(syntax.root, path, dialect);
  const isTestCode = (scope: Scope): boolean =>
    scope.kind === 'test' || /^tests?$/.test(scope.name) || (scope.parent !== undefined && isTestCode(scope.parent));
  return isTestPath(path) ? scopes : scopes.filter(isTestCode);
}

/** The tests of a changed file on both sides. Undefined if it holds none. */
export async function readTestFile(
  diff: FileDiff,
  change: ChangeUnderReview,
): Promise<TestFile | Omission | undefined> {
  const [base, result] = [await scopesOn('base', diff, change), await scopesOn('result', diff, change)];
  if (typeof result === 'string') return { path: diff.path, reason: result };
  if (typeof base === 'string') return { path: diff.path, reason: `before the change, ${base}`, earlier: true };
  return base.length + result.length > 0 ? { diff, base, result } : undefined;
}
