import { join, posix } from 'node:path';
import { namesIn, parentsOf } from '../../base/files.ts';
import type { Exports, Imported, ModuleSyntax } from '../syntax/modules.ts';
import type { SyntaxNode } from '../syntax/node.ts';
import { isEnvironment, outsideEnvironment, packageFolders } from './environment/virtualenv.ts';
import { STANDARD_MODULES } from './standard-modules.ts';

const nameOf = (node: SyntaxNode) => (node.field('name') ?? node).text;
const boundBy = (node: SyntaxNode) => (node.field('alias') ?? node).text;

/** The attributes that are read of a name, unless the name is bound to something else too. */
function membersOf(root: SyntaxNode, bound: string): string[] {
  const uses = root
    .findAll('identifier', 'attribute')
    .filter((node) => node.text === bound && node.role !== 'attribute');
  if (
    uses.some(
      ({ role, parent }) =>
        role === 'left' ||
        (role === 'alias' && parent!.type !== 'aliased_import') ||
        /parameter|pattern/.test(parent!.type),
    )
  )
    return [];
  const read = uses.filter(({ role, parent }) => role === 'object' && parent!.role !== 'left');
  return read.map(({ parent }) => parent!.field('attribute')!.text).filter((name) => !name.startsWith('__'));
}

function importsOf(root: SyntaxNode): Imported[] {
  return root.findAll('import_statement', 'import_from_statement').flatMap((node) => {
    const [from, names] = [node.field('module_name')?.text, node.fields('name')];
    if (from === undefined)
      return names.map((one) => ({ node, specifier: nameOf(one), names: membersOf(root, boundBy(one)) }));
    return [{ node, specifier: from, names: names.map(nameOf) }];
  });
}

function exportsOf(root: SyntaxNode): Exports {
  const found: Exports = {
    names: new Set(),
    passedOn: [],
    isOpen: /\b(globals|vars|exec)\(|\bsys\.modules\[|^def __getattr__|\bsetattr\(/m.test(root.text),
  };
  for (const { children } of root.findAll('global_statement')) for (const { text } of children) found.names.add(text);
  root.walk((node) => {
    const { type, role, parent } = node;
    if (type.endsWith('_definition') && node.field('name')) {
      found.names.add(nameOf(node));
      return false;
    }
    if (type === 'wildcard_import') found.passedOn.push(parent!.field('module_name')!.text);
    if (role === 'name' && parent!.type.startsWith('import')) found.names.add(boundBy(node).split('.')[0]!);
    const binds =
      role === 'left' ? /assignment|for_statement|type_alias/.test(parent!.type) : type === 'as_pattern_target';
    if (binds) for (const { text } of node.findAll('identifier')) found.names.add(text);
    return true;
  });
  return found;
}

const filesAt = (stem: string, files: ReadonlySet<string>) =>
  ['/__init__.py', '.py', '.pyi', '.pyx']
    .map((ending) => posix.normalize(stem + ending))
    .filter((file) => files.has(file));

export const modules: ModuleSyntax = {
  importsOf,
  exportsOf,
  locate(specifier, from, files) {
    const [, dots = '', dotted = ''] = /^(\.*)(.*)$/.exec(specifier)!;
    const path = dotted.replaceAll('.', '/');
    if (dots) return filesAt(posix.join(posix.dirname(from), '../'.repeat(dots.length - 1), path), files).slice(0, 1);
    if (STANDARD_MODULES.has(dotted.split('.')[0]!)) return [];
    // A folder that is a package is not a root.
    const roots = ['.', ...parentsOf(from)]
      .filter((folder) => !files.has(posix.join(folder, '__init__.py')))
      .toReversed();
    return roots
      .flatMap((folder) => ['', 'src', 'lib'].flatMap((inner) => filesAt(posix.join(folder, inner, path), files)))
      .slice(0, 1);
  },
  isSubmodule(name, file, files) {
    const stem = posix.join(posix.dirname(file), name);
    return (
      posix.basename(file) === '__init__.py' &&
      [...files].some((one) => one.startsWith(`${stem}/`) || one.startsWith(`${stem}.`))
    );
  },
  packageOf(specifier) {
    const [name = ''] = specifier.split('.');
    return name === '' ? undefined : STANDARD_MODULES.has(name) || name.startsWith('_') ? null : name;
  },
  isInstalled(name, from, root) {
    const folders = ['', ...parentsOf(from)];
    const inside = folders
      .flatMap((folder) => namesIn(root, folder).map((one) => join(root, folder, one)))
      .filter(isEnvironment);
    return [...inside, ...[outsideEnvironment(root, folders) ?? []].flat()].some((environment) =>
      packageFolders(environment).some((packages) =>
        namesIn(environment, packages).some((one) => one.split(/[.-]/)[0]!.toLowerCase() === name.toLowerCase()),
      ),
    );
  },
};
