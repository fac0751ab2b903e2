import { addedLines, cite, type Line, removedLines, without } from '../../evidence/changed-lines.ts';
import { groupBy } from '../../base/group-by.ts';
import { isTestPath } from '../../ecosystems/test-files.ts';
import type { FileDiff } from '../../record/change.ts';
import type { DraftFinding } from '../../record/draft.ts';
import { count, nameSome } from '../../record/text.ts';

export const SOURCE = /\.([cm]?[jt]sx?|vue|svelte|pyi?|go|rs|java)$/;

/** Turns a whole checker off for a whole file. */
const BLANKET =
  /(\/\/|\/\*) *(@ts-nocheck|(es|ox)lint-disable *(?=\*\/|$|--)|biome-ignore-all|(istanbul|[cv]8) ignore file)|# *(mypy: *ignore-errors|(flake8|ruff): *noqa(?!:)|pylint: *(skip-file|disable=all))|^# *type: *ignore|#!\[allow\((warnings|clippy::all)\)|\/\/lint:file-ignore|@SuppressWarnings\("all"\)/;
const LOCAL =
  /(\/\/|\/\*) *(@ts-(ignore|expect-error)|(es|ox|ts)lint[-:]disable[\w-]*|biome-ignore|deno-lint-ignore|\$FlowFixMe|(istanbul|[cv]8|node:coverage) (ignore|disable)|nolint\b|lint:ignore|#nosec|NOSONAR|NOPMD|CHECKSTYLE:OFF)|# *((type|pyright|ty): *ignore|noqa|nosec|pylint: *disable|pragma: *no ?(cover|branch))|#!?\[(allow|expect)\([^)]*\)?|@Suppress\w*Warnings/;

interface Suppression extends Line {
  path: string;
  directive: string;
  blanket: boolean;
}

function suppressionsIn(path: string, lines: Line[]): Suppression[] {
  return lines.flatMap((each) => {
    const blanket = BLANKET.exec(each.text);
    const match = blanket ?? LOCAL.exec(each.text);
    if (!match) return [];
    const quotes = each.text.slice(0, match.index).replace(/\\.|"[^"]*"|'[^']*'|`[^`]*`/g, '');
    const directive = match[0].replace(/^(\/\/|\/\*|# ) *|\s+$/g, '');
    // Inside a string it is data. In a test, an expected type error is an assertion.
    if (/["`]|'(?!\w*[ >,])/.test(quotes) || (isTestPath(path) && directive === '@ts-expect-error')) return [];
    return { ...each, path, directive, blanket: blanket !== null };
  });
}

/** Directives that silence a type checker, a linter or a coverage tool, less those that only moved or were edited. */
export function suppressionFindings(diffs: FileDiff[]): DraftFinding[] {
  const sources = diffs.filter(
    ({ path }) => SOURCE.test(path) && !/(^|\/)(vendor|dist|node_modules)\/|\.min\./.test(path),
  );
  const added = sources.flatMap((diff) => suppressionsIn(diff.path, addedLines(diff)));
  const removed = sources.flatMap((diff) => suppressionsIn(diff.path, removedLines(diff)));
  const sameLine = ({ text }: Suppression) => text.trim();
  const sameFile = ({ path, directive }: Suppression) => `${path} ${directive}`;
  const fresh = without(without(added, removed, sameLine), without(removed, added, sameLine), sameFile);
  return [...groupBy(fresh, ({ path, blanket }) => `${blanket} ${path}`).values()].map((group) => {
    const { path, line, blanket } = group[0]!;
    const directives = nameSome([...new Set(group.map(({ directive }) => directive))]);
    return {
      rule: 'suppression-added',
      severity: blanket ? 'medium' : 'low',
      title: blanket ? 'A checker is turned off for a whole file' : `${count(group.length, 'suppression')} added`,
      ...(blanket && group.length > 1 && { identity: group.map(({ text }) => text.trim()).join('\n') }),
      detail: `${directives} hides what a type checker, a linter or a coverage tool would report.`,
      path,
      line,
      citations: group.slice(0, 5).map((each) => cite('result', path, each.line)),
    };
  });
}
