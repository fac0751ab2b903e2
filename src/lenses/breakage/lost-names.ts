import { posix } from 'node:path';
import { groupBy } from '../../base/group-by.ts';
import { grammarOf } from '../../ecosystems/syntax/language.ts';
import type { SyntaxNode } from '../../ecosystems/syntax/node.ts';
import { cite, placeInResult } from '../../evidence/changed-lines.ts';
import { type ParsedFile, parsedFile, parsedSide } from '../../evidence/parsed-files.ts';
import type { FileDiff } from '../../record/change.ts';
import type { DraftFinding } from '../../record/draft.ts';
import { displayPath, type RepoPath } from '../../record/path.ts';
import { nameSome } from '../../record/text.ts';
import type { ChangeUnderReview } from '../lens.ts';
import { filesWith } from '../../ecosystems/tree-search.ts';
import { ProvidedNames } from './provided-names.ts';
import { isSample } from './samples.ts';
import { isOptional } from './unprovided-imports.ts';

const MOST_IMPORTERS = 200;

/** A name, or with none the file itself, that a change takes away and a file still uses. */
interface Loss {
  diff: FileDiff;
  name: string;
  user: RepoPath;
  line: number;
}

/** Exports, files and functions that the change removes and that are still in use. */
export async function lostNames(change: ChangeUnderReview): Promise<DraftFinding[]> {
  const [gone, losses] = [new Map<string, FileDiff>(), [] as Loss[]];
  const moved = new Map<RepoPath, FileDiff>();
  for (const diff of change.diffs.filter(({ path }) => !isSample(path))) {
    const [base, result] = [await parsedSide(change, diff, 'base'), await parsedSide(change, diff, 'result')];
    const modules = base?.grammar.modules;
    if (!modules || result?.errors.length) continue;
    if (base.path !== result?.path) moved.set(base.path, diff);
    const kept = result && modules.exportsOf(result.root).names;
    for (const name of modules.exportsOf(base.root).names) if (!kept?.has(name)) gone.set(name, diff);
    if (result) losses.push(...stillCalled(diff, base, result));
  }
  if (gone.size + moved.size > 0) losses.push(...(await stillImported(change, gone, moved)));
  return [...groupBy(losses, ({ diff }) => diff)].map(([diff, own]) => findingOf(diff, own));
}

async function stillImported(
  { trees, assets, signal }: ChangeUnderReview,
  gone: Map<string, FileDiff>,
  moved: Map<RepoPath, FileDiff>,
): Promise<Loss[]> {
  const [before, after] = [await ProvidedNames.of(trees.base, assets), await ProvidedNames.of(trees.result, assets)];
  const stemOf = (path: RepoPath) => posix.parse(path.replace(/\/(index|__init__)\.\w+$/, '')).name;
  const words = [...gone].map(([name, { path }]) => (name === 'default' ? stemOf(path) : name));
  const mentions = (text: string) => [...words, ...[...moved.keys()].map(stemOf)].some((word) => text.includes(word));
  const losses: Loss[] = [];
  let read = 0;
  for await (const user of filesWith(
    trees.result,
    (path) => Boolean(grammarOf(path)?.modules) && !isSample(path),
    mentions,
  )) {
    signal.throwIfAborted();
    if (++read > MOST_IMPORTERS) break;
    const file = await parsedFile(trees.result, user, assets);
    const modules = file?.grammar.modules;
    for (const { node, specifier, names } of modules?.importsOf(file!.root) ?? []) {
      const [was, now] = [before.locate(modules!, specifier, user), after.locate(modules!, specifier, user)];
      if (was === undefined || isOptional(node)) continue;
      if (now === undefined && moved.has(was)) losses.push({ diff: moved.get(was)!, name: '', user, line: node.line });
      for (const name of now === undefined ? [] : new Set(names)) {
        const diff = gone.get(name) ?? [...moved].find(([path]) => modules!.isSubmodule && stemOf(path) === name)?.[1];
        if (diff && (await before.provides(was, name)) && (await after.provides(now!, name)) === false)
          losses.push({ diff, name, user, line: node.line });
      }
    }
  }
  return losses;
}

/** Functions and classes that a file no longer defines, and still calls. */
function stillCalled(diff: FileDiff, base: ParsedFile, result: ParsedFile): Loss[] {
  if (/import \*/.test(result.text) && result.grammar.language === 'python') return [];
  const defined = base.root.children.flatMap((node) => {
    const inner = node.field('declaration') ?? node.field('definition') ?? node;
    const isCallable = /function|class/.test(inner.type) || base.grammar.code.functionOf(inner);
    return (isCallable && (inner.field('name') ?? inner.children[0]?.field('name'))?.text) || [];
  });
  const uses = groupBy(
    result.root.findAll('identifier', 'shorthand_property_identifier_pattern', 'type_identifier'),
    ({ text }) => text,
  );
  const isCall = ({ role }: SyntaxNode) => role === 'function' || role === 'constructor';
  const isOnlyUse = (node: SyntaxNode) =>
    isCall(node) || /^(right|value|object)$/.test(node.role ?? '') || node.parent!.type.startsWith('argument');
  return defined.flatMap((name) => {
    const own = uses.get(name)?.filter(({ role }) => role !== 'attribute') ?? [];
    // A global of that name may have taken its place.
    const isLost = own.some(isCall) && own.every(isOnlyUse) && !(name in globalThis) && !/^[a-z]{2,6}$/.test(name);
    return isLost ? [{ diff, name, user: result.path, line: own.find(isCall)!.line }] : [];
  });
}

function findingOf(diff: FileDiff, losses: Loss[]): DraftFinding {
  const { path, oldPath = path, status } = diff;
  const names = [...new Set(losses.map(({ name }) => name || displayPath(oldPath)))];
  const removed = diff.hunks
    .flatMap(({ lines }) => lines)
    .find(({ kind, text }) => kind === 'removed' && text.includes(names[0]!));
  const users = [...new Map(losses.map((loss) => [`${displayPath(loss.user)}:${loss.line}`, loss]))];
  return {
    rule: 'removed-but-used',
    severity: 'high',
    title: `${nameSome(names, 3)} ${names.length > 1 ? 'are' : 'is'} gone, and still in use`,
    detail: `${displayPath(oldPath)} no longer provides ${names.length > 1 ? 'them' : 'it'}. Still used at ${nameSome(
      users.map(([place]) => place),
      10,
    )}.`,
    path,
    line: removed && status !== 'deleted' ? placeInResult(diff, removed.oldLine!) : null,
    citations: [
      ...users.slice(0, 3).map(([, { user, line }]) => cite('result', user, line)),
      removed ? cite('base', oldPath, removed.oldLine!) : { kind: 'file', path },
    ],
  };
}
