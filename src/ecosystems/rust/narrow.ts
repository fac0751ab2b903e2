import { posix } from 'node:path';
import type { RepoPath } from '../../record/path.ts';
import type { FrozenTree } from '../../record/tree.ts';
import type { Narrowing, NarrowingRequest, Selected } from '../selection.ts';
import { folderWith, pathsIn, relativeTo } from '../tree-files.ts';
import { TARGET } from './locate.ts';

/** No `flags` means every target, and no `filters` every test in them. */
interface Part {
  flags?: string[];
  filters?: string[];
}

/**
 * Picks targets and names, and leaves the packages as they are: with fewer packages Cargo would unify their features
 * in another way, and compile the dependencies again.
 */
export async function narrow({ tree, programs, selected }: NarrowingRequest): Promise<Narrowing | undefined> {
  const calls = programs.filter((program) => /^cargo (\+\S+ )?test( |$)/.test(program));
  if (calls.length === 0 || calls.some((call) => / --(doc|test|bin|exact)( |=|$)/.test(call))) return undefined;
  const paths = new Set(await pathsIn(tree, /\.rs$|(^|\/)Cargo\.toml$/));
  const parts = await Promise.all(selected.map((one) => partOf(one, tree, paths)));
  const all = (lists: (string[] | undefined)[]) =>
    lists.includes(undefined) ? [] : [...new Set(lists.flat() as string[])];
  const [flags, tail] = [all(parts.map((part) => part.flags)), all(parts.map((part) => part.filters))];
  // Doc tests cannot be named beside other targets.
  const add = flags.includes('--doc') && flags.length > 1 ? [] : flags;
  if (add.length + tail.length === 0) return undefined;
  const drop = add.length > 0 ? ['--all-targets', '--tests', '--lib', '--bins', '--examples', '--benches'] : [];
  return { rewrite: { program: 'cargo', verbs: ['test'], drop, add, tail } };
}

async function partOf({ file, titles }: Selected, tree: FrozenTree, paths: ReadonlySet<RepoPath>): Promise<Part> {
  const folder = folderWith(['Cargo.toml'], file, paths) ?? '.';
  const inPackage = relativeTo(folder, file);
  const [, , root] = TARGET.exec(titles[0] ?? '') ?? [];
  if (root === 'docs') return { flags: ['--doc'], filters: [inPackage] };
  const manifest = (await tree.readText(posix.join(folder, 'Cargo.toml'))) ?? '';
  const has = (path: string) => paths.has(posix.join(folder, path));
  if (root)
    return { flags: flagsFor(root, manifest), filters: titles.length > 1 ? [titles.slice(1).join('::')] : undefined };

  const text = (await tree.readText(file)) ?? '';
  if (inPackage.startsWith('tests/')) {
    const main = inPackage.replace(/^(tests\/[^/]+)\/.*/, '$1/main.rs');
    return { flags: flagsFor(has(main) ? main : inPackage, manifest) ?? ['--tests'] };
  }
  const module = /^src\/(?!bin\/|(?:lib|main)\.rs$)(.+?)(?:\/mod)?\.rs$/.exec(inPackage)?.[1];
  const inline = [...text.matchAll(/^(?:pub )?mod (\w+) \{|^#\[.*test.*\n(?:#.*\n)*(?:async )?fn (\w+)/gm)];
  const filters = module ? [`${module.replaceAll('/', '::')}::`] : inline.map(([, name, test]) => test ?? `${name}::`);
  if (/^\s*(\/\/[/!].*```|#!?\[doc\b)/m.test(text)) return { filters: [...filters, inPackage] };
  const flags = [
    ...(has('src/lib.rs') ? ['--lib'] : []),
    ...(has('src/main.rs') || inPackage.startsWith('src/bin/') ? ['--bins'] : []),
  ];
  return { flags: flags.length > 0 ? flags : undefined, filters: filters.length > 0 ? filters : undefined };
}

function flagsFor(root: string, manifest: string): string[] | undefined {
  if (root === 'src/lib.rs') return ['--lib'];
  if (/^src\/(main\.rs$|bin\/)/.test(root)) return ['--bins'];
  const tables = manifest.split(/^(?=\[)/m).filter((table) => table.startsWith('[[test]]'));
  const declared = /^name\s*=\s*"([^"]+)"/m.exec(tables.find((table) => table.includes(`"${root}"`)) ?? '')?.[1];
  const found = /^tests\/([\w-]+)(?:\/main)?\.rs$/.exec(root)?.[1];
  const isFound = !/^autotests\s*=\s*false/m.test(manifest) || tables.some((table) => table.includes(`"${found}"`));
  const name = declared ?? (isFound ? found : undefined);
  return name === undefined ? undefined : [`--test=${name}`];
}
