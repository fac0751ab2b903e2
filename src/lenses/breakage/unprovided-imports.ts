import { posix } from 'node:path';
import { escapeRegExp } from 'es-toolkit';
import { ECOSYSTEMS } from '../../ecosystems/ecosystems.ts';
import { lockfileFormat, manifestFormat, readFormat, UNREAD_FORMAT } from '../../ecosystems/packages/formats.ts';
import type { Imported, ModuleSyntax } from '../../ecosystems/syntax/modules.ts';
import type { SyntaxNode } from '../../ecosystems/syntax/node.ts';
import { addedLines, cite } from '../../evidence/changed-lines.ts';
import { parsedSide } from '../../evidence/parsed-files.ts';
import type { DraftFinding } from '../../record/draft.ts';
import { displayPath, type RepoPath } from '../../record/path.ts';
import { nameSome } from '../../record/text.ts';
import type { ChangeUnderReview } from '../lens.ts';
import { someFileHas } from '../../ecosystems/tree-search.ts';
import { fold } from '../../workspace/spelling.ts';
import { ProvidedNames } from './provided-names.ts';
import { isSample } from './samples.ts';

/** They may give a folder a name that looks like a package's. */
const ALIASES =
  /(^|\/)([jt]sconfig[^/]*\.json|deno\.jsonc?|import_?map\.json|[^/]*\.config\.[cm]?[jt]s|tox\.ini|noxfile\.py)$/;

/** The code expects that it may be missing, or needs it only on some machines. */
export function isOptional(node: SyntaxNode): boolean {
  for (let at = node; at.parent; at = at.parent) {
    const { type } = at.parent;
    if (type === 'try_statement' && at.parent.children.some((one) => /^(catch|except)_clause$/.test(one.type)))
      return true;
    if (
      type === 'if_statement' &&
      /TYPE_CHECKING|version|platform|os\.name|PY[23]/i.test(at.parent.field('condition')!.text)
    )
      return true;
  }
  return false;
}

/** New imports of a package, a file or a name that nothing provides. */
export async function unprovidedImports(change: ChangeUnderReview): Promise<DraftFinding[]> {
  const findings: DraftFinding[] = [];
  let provided: ProvidedNames | undefined;
  for (const diff of change.diffs.filter(({ path }) => !isSample(path))) {
    const file = await parsedSide(change, diff, 'result');
    const modules = file?.grammar.modules;
    if (!modules || file.errors.length > 0) continue;
    const base = await parsedSide(change, diff, 'base');
    const old = base ? modules.importsOf(base.root) : [];
    const added = new Set(addedLines(diff).map(({ line }) => line));
    for (const imported of modules.importsOf(file.root).filter(({ node }) => !isOptional(node))) {
      const { node, specifier } = imported;
      const earlier = old.filter((one) => one.specifier === specifier);
      const names = imported.names.filter((name) => !earlier.some((one) => one.names.includes(name)));
      const isNew = earlier.length === 0 && added.has(node.line);
      if (!isNew && names.length === 0) continue;
      provided ??= await ProvidedNames.of(change.trees.result, change.assets);
      const target = provided.locate(modules, specifier, file.path);
      const lack =
        target !== undefined
          ? await missingNames(provided, target, names, change)
          : isNew && (await missingModule(imported, file.path, modules, provided, change));
      if (lack)
        findings.push({
          rule: 'unprovided-import',
          severity: 'high',
          ...lack,
          path: file.path,
          line: node.line,
          citations: [cite('result', file.path, node.line, Math.min(node.endLine, node.line + 10))],
        });
    }
  }
  return findings;
}

async function missingNames(
  provided: ProvidedNames,
  target: RepoPath,
  names: string[],
  { trees, assets }: ChangeUnderReview,
) {
  const missing: string[] = [];
  for (const name of new Set(names)) {
    if ((await provided.provides(target, name)) !== false) continue;
    // One that the change removes has a finding of its own.
    if (!(await (await ProvidedNames.of(trees.base, assets)).provides(target, name))) missing.push(name);
  }
  if (missing.length === 0) return undefined;
  return {
    title: `${displayPath(target)} does not provide ${nameSome(missing, 3)}`,
    detail: 'The change uses that, and will fail where it does.',
  };
}

async function missingModule(
  { specifier }: Imported,
  from: RepoPath,
  modules: ModuleSyntax,
  { files }: ProvidedNames,
  change: ChangeUnderReview,
) {
  const name = modules.packageOf(specifier);
  if (name === null) return undefined;
  const ecosystem = ECOSYSTEMS.find(({ sources }) => sources.test(from));
  // What the base imports too is provided in some way that is not seen here.
  const tail = name ?? specifier.replace(/^[./]+/, '');
  const imports = new RegExp(`\\b(?:from|import|require)\\W+[./]*${escapeRegExp(tail)}(?![\\w-])`);
  const isUsual = () =>
    someFileHas(
      change.trees.base,
      (path) => ecosystem?.sources.test(path) ?? false,
      (text) => imports.test(text),
    );
  const hasFolder = (folder: string) =>
    [...files].some((path) => `/${path}`.includes(`/${folder}/`) || `/${path}`.includes(`/${folder}.`));

  if (name === undefined) {
    const place = posix.join(
      posix.dirname(from),
      specifier.includes('/')
        ? specifier
        : specifier.replace(
            /^\.(\.*)(.*)/,
            (_, up: string, rest: string) => '../'.repeat(up.length) + rest.replaceAll('.', '/'),
          ),
    );
    const isThere =
      place.startsWith('..') || tail === '' || hasFolder(place) || (await change.checkout?.mayGenerate(place));
    if (isThere || (await isUsual())) return undefined;
    const twin = [...files].find((path) => [path, path.replace(/\.\w+$/, '')].map(fold).includes(fold(place)));
    return {
      title: `No file provides ${specifier}`,
      detail: twin
        ? `Git has the file as ${displayPath(twin)}, so the import fails wherever case matters. Use that spelling, or rename it with "git mv".`
        : 'The change imports it, and the result has no such file.',
    };
  }
  if (hasFolder(name) || (change.checkout && modules.isInstalled(name, from, change.checkout.root))) return undefined;
  if ((await isDeclared(name, files, change)) || (await isUsual())) return undefined;
  return {
    title: `Nothing provides the package ${name}`,
    detail: `The change imports ${specifier}. No manifest declares it, and it is not installed for this checkout. Before you install it, check that it is the package that is meant: anyone can register a name that a model made up.`,
  };
}

async function isDeclared(name: string, files: ReadonlySet<RepoPath>, { trees }: ChangeUnderReview): Promise<boolean> {
  const word = new RegExp(`(?<![a-z\\d])${escapeRegExp(name).replaceAll('_', '[-_.]')}(?![a-z\\d])`, 'i');
  const declares = (path: RepoPath) =>
    Boolean(manifestFormat(path) ?? lockfileFormat(path)) || UNREAD_FORMAT.test(path) || ALIASES.test(path);
  if (await someFileHas(trees.result, declares, (text) => word.test(text))) return true;
  for (const path of files) {
    const format = manifestFormat(path);
    const read = format && (await readFormat(trees.result, path, format));
    const syntax = ECOSYSTEMS.find(({ registry }) => registry?.id === format?.ecosystem)?.registry?.imports;
    const modules = read && 'content' in read ? read.content.declared.flatMap((one) => syntax!.modules(one.name)) : [];
    if (modules.some((one) => one.split('.')[0] === name.toLowerCase())) return true;
  }
  return false;
}
