/** Where the functions that a change alters are used, so that no lens spends a turn on looking. */
import { posix } from 'node:path';
import { escapeRegExp } from 'es-toolkit';
import { isSource } from '../../agent/project-map.ts';
import { readableBy } from '../../agent/session.ts';
import { isTestPath } from '../../ecosystems/test-files.ts';
import { filesWith } from '../../ecosystems/tree-search.ts';
import { parsedSide } from '../../evidence/parsed-files.ts';
import { functionName } from '../../lenses/changed-source.ts';
import type { FileDiff } from '../../record/change.ts';
import { displayPath, type RepoPath } from '../../record/path.ts';
import { shorten } from '../../record/text.ts';
import type { ReviewContext } from '../context.ts';

const MOST_NAMES = 20;
const USES_PER_NAME = 8;
const MOST_FILES = 300;
const BUILT = /(^|\/)(dist|build|vendor|benchmarks?)\/|\.min\./;

/** What other code calls the changed functions of one file. A constructor goes by its class. */
async function changedNames(diff: FileDiff, { change }: ReviewContext): Promise<string[]> {
  const names: string[] = [];
  for (const side of ['result', 'base'] as const) {
    const file = await parsedSide(change, diff, side);
    const lines = diff.hunks
      .flatMap((hunk) => hunk.lines)
      .flatMap(({ kind, newLine, oldLine }) =>
        kind === (side === 'result' ? 'added' : 'removed') ? (side === 'result' ? newLine! : oldLine!) : [],
      );
    file?.root.walk((node) => {
      if (!lines.some((line) => node.line <= line && line <= node.endLine)) return false;
      if (file.grammar.code.functionOf(node) !== node) return true;
      const own = functionName(node);
      const owner = node.closest('class_declaration', 'class_definition', 'class')?.field('name')?.text;
      const name = /^(constructor|__init__)$/.test(own ?? '')
        ? owner
        : own === 'exports'
          ? posix.parse(diff.path).name
          : own;
      if (name && /^(?!index$|main$)[\w$-]{2,}$/.test(name)) names.push(name);
      return true;
    });
  }
  return names;
}

export async function callersText(diffs: FileDiff[], reviewContext: ReviewContext): Promise<string> {
  const { change, session, citations } = reviewContext;
  const found: string[] = [];
  for (const diff of diffs.filter(({ path }) => !isTestPath(path)))
    if (new Set(found).size < MOST_NAMES) found.push(...(await changedNames(diff, reviewContext)));
  const names = [...new Set(found)].slice(0, MOST_NAMES);
  if (names.length === 0) return '';

  const mayRead = readableBy('reviewer', session);
  const paths: RepoPath[] = [];
  const holdsAny = (text: string) => names.some((name) => text.includes(name));
  for await (const path of filesWith(
    change.trees.result,
    (one) => isSource(one) && !BUILT.test(one) && mayRead(one),
    holdsAny,
  ))
    if (paths.push(path) === MOST_FILES) break;
  paths.sort((a, b) => Number(isTestPath(a)) - Number(isTestPath(b)));

  const parts = ['# Where the changed functions are named, in the result'];
  for (const name of names) {
    const word = new RegExp(`(?<![\\w$])${escapeRegExp(name)}(?![\\w$])`);
    const uses: string[] = [];
    for (const path of paths) {
      for (const [at, line] of ((await citations.lines('result', path)) ?? []).entries())
        if (word.test(line) && !/^\s*(\/\/|#|\/?\*)/.test(line))
          uses.push(`${displayPath(path)}:${at + 1}: ${shorten(line.trim(), 160)}`);
    }
    const isCall = (use: string) => use.includes(`${name}(`);
    uses.sort((a, b) => Number(isCall(b)) - Number(isCall(a)));
    const more = uses.length > USES_PER_NAME ? [`${uses.length - USES_PER_NAME} more`] : [];
    parts.push(`## ${name}`, ...uses.slice(0, USES_PER_NAME), ...more, ...(uses.length > 0 ? [] : ['Nowhere.']));
  }
  return parts.join('\n');
}
