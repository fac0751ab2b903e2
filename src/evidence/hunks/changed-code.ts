import { posix } from 'node:path';
import { ECOSYSTEMS } from '../../ecosystems/ecosystems.ts';
import { lockfileFormat, manifestFormat, VENDORED } from '../../ecosystems/packages/formats.ts';
import { isTestPath } from '../../ecosystems/test-files.ts';
import { RUNNER_CONFIG, testPartOf } from '../../ecosystems/test-parts.ts';
import type { FileDiff, Side } from '../../record/change.ts';
import type { RepoPath } from '../../record/path.ts';
import { splitLines } from '../../record/text.ts';
import { type ParsableChange, type ParsedFile, parsedSide } from '../parsed-files.ts';
import { type Site, Sites } from './sites.ts';
import { type Token, tokensOf, tokensOn } from './tokens.ts';

const DOCS =
  /\.(md|mdx|rst|adoc|d\.[cm]?ts|pyi)$|^docs?\/|(^|\/)(README|CHANGE|HISTORY|NEWS|LICEN[CS]E|NOTICE|AUTHORS)[A-Z]*(\.txt)?$/;
/** They set up tools, which no test is expected to run. */
const TOOLING =
  /(^|\/)(\.[^/]+(\/|$)|[^/]*\.(config|conf)\.[cm]?[jt]s$|(setup|noxfile|conf)\.py$|build\.rs$|(Grunt|gulp)file\.js$|pom\.xml$|[^/]*\.gradle(\.kts)?$)/;
/** For a language with no grammar here. `#include` and `*pointer` are code. */
const COMMENT_LINE = /^\s*($|\/\/|#(\s|$)|\/\*((?!\*\/).)*(\*\/\s*)?$|\*(\s|\/\s*$|$))/;

/** A hunk that is no test. */
export interface ChangedHunk {
  id: string;
  diff: FileDiff;
  /** Where it starts to differ, in the result. */
  line: number;
  /** `types` also stands for docstrings and docs. `data` is any file that is not source. */
  changes: 'code' | 'data' | 'tooling' | 'types' | 'comments';
  /** The result's file, if it can be probed. */
  file?: ParsedFile;
  /** By line of the result. */
  sites: Map<number, Site>;
  /** The tokens of its added and of its removed lines. */
  tokens: Record<Side, Token[]>;
}

export const hasBehaviour = ({ changes }: ChangedHunk) => changes !== 'types' && changes !== 'comments';

export function isProductSource(path: RepoPath): boolean {
  const isSource = ECOSYSTEMS.some(({ sources }) => sources.test(path));
  return isSource && !isTestPath(path) && !DOCS.test(path) && !isTooling(path) && !VENDORED.test(path);
}

const isTooling = (path: RepoPath) =>
  TOOLING.test(path) ||
  RUNNER_CONFIG.test(posix.basename(path)) ||
  Boolean(manifestFormat(path) ?? lockfileFormat(path));

export async function changedHunks(change: ParsableChange): Promise<ChangedHunk[]> {
  const all: ChangedHunk[] = [];
  for (const diff of change.diffs.filter(({ path }) => !isTestPath(path))) {
    const kind = DOCS.test(diff.path) ? 'types' : isTooling(diff.path) ? 'tooling' : undefined;
    const [base, result] = kind
      ? []
      : [await parsedSide(change, diff, 'base'), await parsedSide(change, diff, 'result')];
    const isRead = (file: ParsedFile | undefined, missing: FileDiff['status']) =>
      diff.status === missing || file?.errors.length === 0;
    if (!kind && isRead(base, 'added') && isRead(result, 'deleted')) {
      all.push(...parsedHunks(diff, { base, result }));
      continue;
    }
    const isSource = isProductSource(diff.path);
    for (const hunk of diff.hunks) {
      const edited = hunk.lines.filter((line) => line.kind !== 'context');
      const isComment = isSource && edited.length > 0 && edited.every(({ text }) => COMMENT_LINE.test(text));
      all.push(unparsed(diff, hunk, kind ?? (isComment ? 'comments' : isSource ? 'code' : 'data')));
    }
  }
  return all;
}

function unparsed(diff: FileDiff, hunk: FileDiff['hunks'][number], changes: ChangedHunk['changes']): ChangedHunk {
  const line =
    hunk.newStart +
    Math.max(
      0,
      hunk.lines.findIndex(({ kind }) => kind !== 'context'),
    );
  return { id: hunk.id, diff, line, changes, sites: new Map(), tokens: { base: [], result: [] } };
}

function parsedHunks(diff: FileDiff, files: Record<Side, ParsedFile | undefined>): ChangedHunk[] {
  const read = (side: Side, withTypes: boolean) => {
    const file = files[side];
    const isTest = file && inlineTestLines(file);
    return file ? tokensOf(file, { withTypes }).filter(({ node }) => !isTest!(node.line)) : [];
  };
  const code = { base: read('base', false), result: read('result', false) };
  let typed: typeof code | undefined;
  const sites = files.result && new Sites(files.result, code.result);
  const isTest = {
    base: files.base && inlineTestLines(files.base),
    result: files.result && inlineTestLines(files.result),
  };

  return diff.hunks.flatMap((hunk): ChangedHunk | [] => {
    if (hunk.lines.length === 0) return unparsed(diff, hunk, 'code');
    const within = (tokens: typeof code) => ({
      base: tokensOn(tokens.base, hunk.oldStart, hunk.oldLines),
      result: tokensOn(tokens.result, hunk.newStart, hunk.newLines),
    });
    const own = within(code);
    if (isSame(own)) {
      const editsTests = hunk.lines.some(
        ({ kind, oldLine, newLine }) =>
          (kind === 'added' && isTest.result?.(newLine!)) || (kind === 'removed' && isTest.base?.(oldLine!)),
      );
      if (editsTests) return [];
      typed ??= { base: read('base', true), result: read('result', true) };
      return unparsed(diff, hunk, isSame(within(typed)) ? 'comments' : 'types');
    }
    const on = (side: Side, kind: string) => {
      const lines = new Set(hunk.lines.flatMap((line) => (line.kind === kind ? (line.newLine ?? line.oldLine!) : [])));
      return own[side].filter(({ node }) => lines.has(node.line));
    };
    const tokens = { base: on('base', 'removed'), result: on('result', 'added') };
    const removed = new Set(tokens.base.map(({ node }) => node.line));
    const found = sites?.ofHunk(hunk, (line) => removed.has(line)) ?? new Map<number, Site>();
    return { ...unparsed(diff, hunk, 'code'), file: files.result, sites: found, tokens };
  });
}

const isSame = ({ base, result }: Record<Side, Token[]>) =>
  base.length === result.length && base.every(({ key }, at) => key === result[at]!.key);

/** Tells the lines of a source file that hold its own tests. */
export function inlineTestLines({ path, text }: Pick<ParsedFile, 'path' | 'text'>): (line: number) => boolean {
  const part = testPartOf(path);
  const spans = (part?.holds === 'tests' ? (part.spans?.(text) ?? []) : []).map(({ start, end }) =>
    [start, end].map((offset) => splitLines(`${text.slice(0, offset)}.`).length),
  );
  return (line) => spans.some(([first, last]) => first! <= line && line <= last!);
}
