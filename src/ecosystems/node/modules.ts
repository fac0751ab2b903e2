import { existsSync } from 'node:fs';
import { isBuiltin } from 'node:module';
import { join, posix } from 'node:path';
import { parentsOf } from '../../base/files.ts';
import type { Exports, Imported, ModuleSyntax } from '../syntax/modules.ts';
import type { SyntaxNode } from '../syntax/node.ts';

const ENDINGS = [
  '.ts',
  '.tsx',
  '.js',
  '.jsx',
  '.mjs',
  '.cjs',
  '.mts',
  '.cts',
  '.d.ts',
  '.json',
  '.vue',
  '.svelte',
  '.node',
];
const PACKAGE = /^(@[\w.-]+\/)?\w[\w.-]*(?=\/|$)/;
/** Hosts provide these. */
const OF_HOST = /^(vscode|electron|atom|bun|k6|meteor)$/;

const specifierIn = (node: SyntaxNode | undefined) => (node?.type === 'string' ? node.text.slice(1, -1) : undefined);

function membersOf(root: SyntaxNode, binding: SyntaxNode): string[] {
  const uses = root.findAll('identifier').filter((node) => node.text === binding.text && node !== binding);
  // Another variable of that name may have any members.
  if (uses.some(({ role, parent }) => role === 'name' || role === 'parameter' || /parameter/.test(parent!.type)))
    return [];
  return uses.flatMap(
    ({ role, parent }) => (role === 'object' && parent!.role !== 'left' && parent!.field('property')?.text) || [],
  );
}

function importsOf(root: SyntaxNode): Imported[] {
  return root.findAll('import_statement', 'export_statement', 'call_expression').flatMap((node): Imported | [] => {
    if (node.type !== 'call_expression') {
      const specifier = specifierIn(node.field('source'));
      if (specifier === undefined) return [];
      const named = node.findAll('import_specifier', 'export_specifier').map((one) => one.field('name')!.text);
      const whole = node.findAll('namespace_import').flatMap(({ children }) => membersOf(root, children[0]!));
      const clause = node.children.find(({ type }) => type === 'import_clause');
      return {
        node,
        specifier,
        names: [...named, ...whole, ...(clause?.children[0]?.type === 'identifier' ? ['default'] : [])],
      };
    }
    const called = node.field('function')?.text;
    const specifier =
      called === 'require' || called === 'import' ? specifierIn(node.field('arguments')?.children[0]) : undefined;
    if (specifier === undefined) return [];
    const { parent, role } = node;
    const binding = called === 'require' && role === 'value' ? parent!.field('name') : undefined;
    const names =
      binding?.type === 'identifier'
        ? membersOf(root, binding)
        : (binding?.children ?? []).flatMap((one) =>
            one.type.startsWith('shorthand') ? one.text : (one.field('key')?.text ?? []),
          );
    return {
      node,
      specifier,
      names: called === 'require' && role === 'object' ? [parent!.field('property')?.text ?? 'default'] : names,
    };
  });
}

function exportsOf(root: SyntaxNode): Exports {
  const found: Exports = { names: new Set(), passedOn: [], isOpen: false };
  const statements = root.children.filter(({ type }) => type === 'export_statement');
  for (const node of statements) {
    const declared = node.field('declaration');
    const holder = declared?.type === 'ambient_declaration' ? declared.children[0] : declared;
    const names = node.parts.some(({ type }) => type === 'default')
      ? ['default']
      : holder
        ? [holder, ...holder.children.filter(({ type }) => type === 'variable_declarator')].flatMap(
            (one) => one.field('name')?.text.match(/[\w$]+/g) ?? [],
          )
        : node
            .findAll('export_specifier', 'namespace_export')
            .map(({ children }) => children.at(-1)?.text ?? 'default');
    for (const name of names) found.names.add(name);
    if (node.parts.some(({ type }) => type === '*')) found.passedOn.push(specifierIn(node.field('source'))!);
    found.isOpen ||= node.parts.some(({ type }) => type === '=');
  }
  if (statements.length > 0) return found;

  // A CommonJS module is its own default, and is read only as far as it assigns plain names.
  found.names.add('default');
  for (const node of root.findAll('identifier', 'member_expression')) {
    if (!/^(module\.)?exports$/.test(node.text)) continue;
    const { parent, role } = node;
    const value =
      role === 'left' && parent!.role !== 'value' && parent!.role !== 'right' ? parent!.field('right') : undefined;
    if (role === 'object' && parent!.type === 'member_expression') found.names.add(parent!.field('property')!.text);
    else if (value?.type !== 'object' || value.children.some(({ type }) => type === 'spread_element'))
      found.isOpen = true;
    else
      for (const one of value.children)
        found.names.add((one.field('key') ?? one.field('name') ?? one).text.replace(/['"]/g, ''));
  }
  for (const name of Object.getOwnPropertyNames(Object.prototype)) found.names.add(name);
  return found;
}

export const modules: ModuleSyntax = {
  importsOf,
  exportsOf,
  locate(specifier, from, files) {
    if (!specifier.startsWith('.')) return [];
    const path = posix.join(posix.dirname(from), specifier.replace(/\?.*/, '')).replace(/\/$/, '');
    const stems = [path, path.replace(/\.[cm]?jsx?$/, ''), posix.join(path, 'index')];
    const tried = [
      path,
      ...stems.flatMap((stem) => ENDINGS.map((ending) => stem + ending)),
      posix.join(path, 'package.json'),
    ];
    return tried.filter((one) => files.has(one)).slice(0, 1);
  },
  packageOf(specifier) {
    if (specifier.startsWith('.')) return undefined;
    const name = PACKAGE.exec(specifier)?.[0];
    return name === undefined || isBuiltin(specifier) || OF_HOST.test(name) ? null : name;
  },
  isInstalled: (name, from, root) =>
    ['', ...parentsOf(from)].some((folder) =>
      [name, `@types/${name}`].some((one) => existsSync(join(root, folder, 'node_modules', one))),
    ),
};
