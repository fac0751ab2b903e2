import { isTestPath } from '../../../evidence/test-files.ts';
import type { FileDiff } from '../../../record/change.ts';
import type { DraftFinding, LensReport } from '../../../record/draft.ts';
import type { TreeFile } from '../../../record/tree.ts';
import type { StaticLens } from '../../lens.ts';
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

/** Rules that only say that something is new or was edited. On a whole tree they would name every script. */
const ONLY_NEWS = new RegExp(
  `^(?:${[
    '(?:ci|container|script|mode|policy|registry)-changed',
    'agent-(?:configuration|instructions|grant)',
    'workflow-(?:action|permission|secret)',
    'migration-.*',
    '(?:binary|generated)-file',
    'install-script',
    'review-rules',
    'submodules',
    'git-attribute',
    'symlink',
    'unreadable-line',
  ].join('|')})$`,
);

interface TreeLens extends StaticLens {
  /** Whether a finding tells of a fault in the code as it stands. */
  holds(finding: DraftFinding): boolean;
}

const inProduct = ({ path }: DraftFinding) => !isTestPath(path ?? '');

/** With `trust-boundary`, the model-free lenses that make sense on a whole tree. */
export const TREE_LENSES: TreeLens[] = [
  { ...secretsLens, holds: ({ severity }) => severity !== 'low' },
  { ...permissionsLens, holds: (finding) => inProduct(finding) && !ONLY_NEWS.test(finding.rule ?? '') },
  { ...dependenciesLens, holds: (finding) => inProduct(finding) && finding.rule === 'lockfile-source' },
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
    if (citations.length)
      total.findings.push({ ...finding, title: timeless(finding.title), detail: timeless(finding.detail), citations });
  }
  total.inspected.push(...part.inspected);
  total.gaps.push(...part.gaps);
}
