import { posix } from 'node:path';
import { addTo } from '../../base/group-by.ts';
import type { Language } from './grammar.ts';
import type { OwnImports } from './imports.ts';
import { GRAMMARS, grammarOf } from './language.ts';
import type { RepoPath } from '../../record/path.ts';
import { remembered } from '../../base/remembered.ts';

/** Gives a function that finds the files of the repository that one file imports. Packages are left out. */
export function importResolver(paths: RepoPath[]): (path: RepoPath, language: Language, text: string) => RepoPath[] {
  /** For each way to import: files by every ending of their module's path, and by the whole of it after a slash. */
  const modules = new Map<OwnImports, Map<string, RepoPath[]>>();
  for (const path of paths) {
    const imports = grammarOf(path)?.imports;
    if (!imports) continue;
    const own = remembered(modules, imports, () => new Map<string, RepoPath[]>());
    for (const name of new Set(imports.namesOf(path.replace(/\.\w+$/, '')))) {
      const parts = name.split('/');
      for (const ending of [`/${name}`, ...parts.map((_, at) => parts.slice(at).join('/'))]) addTo(own, ending, path);
    }
  }

  return (path, language, text) => {
    const { imports } = GRAMMARS.find((grammar) => grammar.language === language)!;
    const folder = posix.dirname(path);
    const named = (name: string) => modules.get(imports)?.get(name) ?? [];
    const beside = (relative: string) => named(`/${posix.join(folder, relative).replace(/\/$/, '')}`);
    /** The source root is unknown, so it is looked for above the importer first, and then taken only if there is one. */
    const rooted = (name: string) => {
      for (let root = folder; ; root = posix.dirname(root)) {
        const found = named(`/${posix.join(root, name)}`);
        if (found.length) return found;
        if (root === '.') return name.includes('/') && named(name).length === 1 ? named(name) : [];
      }
    };
    return [...new Set(imports.find(text, { named, beside, rooted }, path))].filter((other) => other !== path);
  };
}
