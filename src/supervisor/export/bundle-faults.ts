import type { Citation, Finding } from '../../record/finding.ts';
import { displayPath, pathFromBytes, pathToBytes, type RepoPath } from '../../record/path.ts';
import { shorten } from '../../record/text.ts';
import { parentsOf } from '../../base/files.ts';
import { isForbidden } from '../../workspace/storable.ts';
import { type BundleContent, sha256 } from './bundle-file.ts';

const LONGEST_PATH = 1024;
const LAST_LINE = 2 ** 31 - 1;

/** Every pointer into evidence that a finding holds. */
export function citationsIn(
  finding: Pick<Finding, 'challenge' | 'exchanges'> & { accounts: { citations: Citation[] }[] },
): Citation[] {
  const { accounts, challenge, exchanges } = finding;
  const reproduction = challenge?.reproduction;
  return [
    ...[...accounts, ...(challenge ? [challenge] : []), ...exchanges].flatMap(({ citations }) => citations),
    ...(reproduction ? [{ evidence: reproduction.test, lines: null }, ...reproduction.runs.map(({ log }) => log)] : []),
  ];
}

/** The paths whose content a piece of evidence tells of. */
export function pathsIn(evidence: BundleContent['evidence'][number]): RepoPath[] {
  if (evidence.kind === 'dependency')
    return [evidence.card.manifest, ...evidence.card.importedAt.map(({ path }) => path)];
  return 'path' in evidence ? [evidence.path] : [];
}

/** What a well-formed bundle can still get wrong, each as a phrase. Everything that shows a task relies on these. */
export function* faultsOf(content: BundleContent): Generator<string> {
  yield* pathFaults(content);
  yield* idFaults(content);
  yield* evidenceFaults(content);
}

function isPlain(path: RepoPath): boolean {
  if (path.length > LONGEST_PATH || path.includes('\0') || isForbidden(path.replaceAll('\\', '/'))) return false;
  // Two spellings of the same bytes would be two entries with one name in a tree.
  return pathFromBytes(pathToBytes(path)) === path && !isForbidden(path);
}

function* pathFaults({ files, findings, evidence, comments }: BundleContent): Generator<string> {
  const named = [
    ...files.map(({ path }) => path),
    ...findings.flatMap(({ accounts, challenge }) => [
      ...accounts.flatMap(({ path }) => path ?? []),
      ...(challenge?.reproduction ? [challenge.reproduction.path] : []),
    ]),
    ...evidence.flatMap(pathsIn),
    ...comments.flatMap(({ at }) => at?.path ?? []),
  ];
  for (const path of named)
    if (!isPlain(path)) yield `"${shorten(displayPath(path), 100)}" is not a path inside a repository`;
  if (new Set(files.map(({ path }) => path)).size < files.length) yield 'it holds a file twice';
  for (const side of ['before', 'after'] as const) {
    const paths = new Set(files.filter((file) => file[side]).map(({ path }) => path));
    for (const path of paths)
      if (parentsOf(path).some((parent) => paths.has(parent))) yield `it has ${displayPath(path)} inside a file`;
  }
}

function* idFaults({ findings, evidence, comments, lenses }: BundleContent): Generator<string> {
  const accounts = findings.flatMap((finding) => finding.accounts);
  const kinds = [
    ['finding', accounts, /^f[1-9]\d{0,8}$/],
    ['piece of evidence', evidence, /^e[1-9]\d{0,8}$/],
    ['lens', lenses, /^[a-z][a-z0-9-]{0,99}$/],
  ] as const;
  for (const [kind, items, form] of kinds) {
    const ids = new Set(items.map(({ id }) => id).filter((id) => form.test(id)));
    if (ids.size < items.length) yield `a ${kind} has a malformed id, or that of another`;
  }
  // A fingerprint names a file in the state folder.
  if (accounts.some(({ fingerprint }) => !/^[0-9a-f]{8,64}$/.test(fingerprint))) yield 'a fingerprint is malformed';
  for (const [first, ...others] of findings.map((finding) => finding.accounts)) {
    if (first!.duplicateOf !== undefined || others.some(({ duplicateOf }) => duplicateOf !== first!.id))
      yield `the accounts of ${first!.id} do not belong together`;
  }
  const heads = new Set(findings.map((finding) => finding.accounts[0]!.id));
  if (comments.some(({ finding }) => finding !== undefined && !heads.has(finding)))
    yield 'a comment is on a finding that it lacks';
}

function* evidenceFaults({ evidence, texts, findings, report, comments }: BundleContent): Generator<string> {
  for (const [blob, text] of Object.entries(texts))
    if (sha256(text) !== blob) yield 'a text of its evidence does not match its hash';
  for (const { id, blob } of evidence) if (!Object.hasOwn(texts, blob)) yield `the text of ${id} is missing`;
  const held = new Set(evidence.map(({ id }) => id));
  const citations = findings.flatMap(citationsIn);
  const cited = [...citations.map((one) => one.evidence), ...(report?.results.flatMap((one) => one.evidence) ?? [])];
  if (cited.some((id) => !held.has(id))) yield 'it cites evidence that it lacks';
  const lines = [
    ...citations.flatMap((one) => (one.lines ? [one.lines.start, one.lines.end - one.lines.start + 1] : [])),
    ...findings.flatMap(({ accounts }) => accounts.flatMap(({ line }) => line ?? [])),
    ...evidence.flatMap((one) => (one.kind === 'code' ? one.firstLine : [])),
    ...comments.flatMap(({ at }) => at?.line ?? []),
  ];
  if (lines.some((line) => line < 1 || line > LAST_LINE)) yield 'it names a line that no file has';
}
