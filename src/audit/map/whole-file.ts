import { isTestPath } from '../../ecosystems/test-files.ts';
import type { FileDiff } from '../../record/change.ts';
import type { DraftFinding, LensReport } from '../../record/draft.ts';
import type { TreeFile } from '../../record/tree.ts';
import type { ChangeUnderReview, StaticLens } from '../../lenses/lens.ts';
import { isRequirements, lockfileFormat } from '../../ecosystems/packages/formats.ts';
import { dependenciesLens } from '../../lenses/dependencies/lens.ts';
import { permissionsLens } from '../../lenses/permissions/lens.ts';
import { secretsLens } from '../../lenses/secrets.ts';

/** The lenses of a change read a whole file as one that is added. */
export function asAdded({ path, mode }: TreeFile, texts: string[], binary = false): FileDiff {
  const lines = texts.map((text, index) => ({ kind: 'added' as const, text, oldLine: null, newLine: index + 1 }));
  const hunk = { id: '', oldStart: 0, oldLines: 0, newStart: Math.min(1, lines.length), newLines: lines.length, lines };
  return {
    path,
    status: 'added',
    oldMode: null,
    newMode: mode,
    binary,
    additions: lines.length,
    deletions: 0,
    hunks: [hunk],
  };
}

/** The other rules of `permissions` only say that something is new, and on a whole tree would name every script. */
const LASTING_RULES = new Set([
  'workflow-fork-code',
  'workflow-injection',
  'workflow-trigger',
  'container-download',
  'container-privilege',
  'download-executed',
  'encoded-command',
  'access-widened',
  'editor-grant',
  'invisible-unicode',
  'addressed-to-model',
]);

/** With no manifest in view, no package is a new dependency, and each is judged by what its lockfile says of it. */
function reviewLockfiles(change: ChangeUnderReview): Promise<LensReport> {
  const diffs = change.diffs.filter(({ path }) => lockfileFormat(path) && !isRequirements(path));
  const files = () => Promise.resolve(diffs.map(({ path }) => ({ path, mode: '100644' as const, size: 0 })));
  return dependenciesLens.review({
    ...change,
    diffs,
    trees: { ...change.trees, result: { ...change.trees.result, files } },
  });
}

interface TreeLens extends StaticLens {
  /** Whether a finding tells of a fault in the code as it stands. */
  holds(finding: DraftFinding): boolean;
}

const inProduct = ({ path }: DraftFinding) => !isTestPath(path ?? '');

/** With `trust-boundary`, the model-free lenses that make sense on a whole tree. */
export const TREE_LENSES: TreeLens[] = [
  { ...secretsLens, holds: ({ severity }) => severity !== 'low' },
  { ...permissionsLens, holds: (finding) => inProduct(finding) && LASTING_RULES.has(finding.rule ?? '') },
  {
    ...dependenciesLens,
    review: reviewLockfiles,
    holds: (finding) => inProduct(finding) && finding.rule === 'lockfile-source',
  },
];

const timeless = (text: string) =>
  text
    .replace(/ is added$/, ' is in the code')
    .replace(/ added$/, '')
    .replace(/ now (?=reaches|backtracks|runs)/, ' ')
    .replace(/^This file adds /, 'This file has ');

/** Adds what a lens said of some files to what it said of the others, in words that speak of no change. */
export function gather(total: LensReport, part: LensReport): void {
  for (const finding of part.findings) {
    const citations = finding.citations.filter(({ kind }) => kind !== 'file');
    const words = {
      title: timeless(finding.title),
      detail: timeless(finding.detail),
      ...(finding.identity && { identity: timeless(finding.identity) }),
    };
    if (citations.length) total.findings.push({ ...finding, ...words, citations });
  }
  total.inspected.push(...part.inspected);
  total.gaps.push(...part.gaps);
}
