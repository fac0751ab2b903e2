import { posix } from 'node:path';
import type { RepoPath } from '../../../record/path.ts';
import type { Language } from '../../../ecosystems/syntax/language.ts';

const SCRIPT_IMPORT = /\b(?:from|import|require)\s*(?:\(\s*)?['"](\.\.?(?:\/[^'"\n]*)?|[@~#]\/[^'"\n]+)['"]/g;
const PYTHON_IMPORT = /^[ \t]*(?:from +(\.*)([\w.]*) +import +(?:\(([^)]*)|(.*))|import +(.*))/gm;
const GO_IMPORT = /^[ \t]*(?:import[ \t]+)?(?:[\w.]+[ \t]+)?"([\w./-]+)"[ \t]*(?:\/\/.*)?$/gm;
const JAVA_IMPORT = /^import +(?:static +)?([\w.]+)/gm;
const RUST_IMPORT = /^[ \t]*(?:pub(?:\(\w+\))? +)?(?:mod +(\w+);|use +(?:crate|super|self)::([\w:]+))/gm;

const SOURCE_ENDING = /\.(?:[cm]?[jt]sx?|py|go|java|rs)$/;
const FOLDER_MODULE = /(?:^|\/)(?:index|__init__|mod)$/;

const familyOf = (path: RepoPath) => /\.(py|go|java|rs)$/.exec(path)?.[1] ?? 'js';

/** Gives a function that finds the files of the repository that one file imports. Packages are left out. */
export function importResolver(paths: RepoPath[]): (path: RepoPath, language: Language, text: string) => RepoPath[] {
  /** Files by every ending of their module's path, and by the whole of it after a slash. */
  const modules = new Map<string, RepoPath[]>();
  for (const path of paths.filter((one) => SOURCE_ENDING.test(one))) {
    const stem = path.replace(SOURCE_ENDING, '');
    const names = familyOf(path) === 'go' ? [posix.dirname(path)] : [stem, stem.replace(FOLDER_MODULE, '') || '.'];
    for (const name of new Set(names)) {
      const parts = name.split('/');
      for (const ending of [`/${name}`, ...parts.map((_, at) => parts.slice(at).join('/'))]) {
        const key = `${familyOf(path)} ${ending}`;
        if (!modules.get(key)?.push(path)) modules.set(key, [path]);
      }
    }
  }

  return (path, language, text) => {
    const folder = posix.dirname(path);
    const named = (name: string) => modules.get(`${familyOf(path)} ${name}`) ?? [];
    const beside = (relative: string) => named(`/${posix.join(folder, relative).replace(/\/$/, '')}`);
    /** The source root is unknown, so it is looked for above the importer first, and then taken only if there is one. */
    const rooted = (name: string) => {
      for (let root = folder; ; root = posix.dirname(root)) {
        const found = named(`/${posix.join(root, name)}`);
        if (found.length) return found;
        if (root === '.') return name.includes('/') && named(name).length === 1 ? named(name) : [];
      }
    };
    const matches = (pattern: RegExp) => [...text.matchAll(pattern)];
    const found: RepoPath[][] = [];
    if (language === 'python') {
      for (const [, dots, from = '', listed, names = listed ?? '', plain] of matches(PYTHON_IMPORT)) {
        const words = (plain ?? names).split(',').map((one) => /^\s*([\w.]*)/.exec(one)![1]!);
        for (const name of [from, ...words.map((word) => `${from}/${word}`)]) {
          const module = name.replaceAll('.', '/').replace(/^\/|\/$/g, '');
          found.push(dots ? beside('../'.repeat(dots.length - 1) + module) : module ? rooted(module) : []);
        }
      }
    } else if (language === 'go') {
      for (const [, name] of matches(GO_IMPORT)) {
        const parts = name!.split('/');
        found.push(parts.map((_, at) => named(`/${parts.slice(at + 1).join('/')}`)).find((one) => one.length) ?? []);
      }
    } else if (language === 'java') {
      for (const [, name] of matches(JAVA_IMPORT)) found.push(rooted(name!.replaceAll('.', '/')));
    } else if (language === 'rust') {
      for (const [, child, used] of matches(RUST_IMPORT)) {
        const parts = (child ?? used!).split('::').filter(Boolean);
        const within = child ? beside(`${posix.basename(path, '.rs')}/${child}`) : [];
        const tried = parts.map((_, at) => rooted(parts.slice(0, parts.length - at).join('/')));
        found.push([within, ...tried].find((one) => one.length) ?? []);
      }
    } else {
      for (const [, name] of matches(SCRIPT_IMPORT)) {
        const module = name!.replace(SOURCE_ENDING, '');
        found.push(module.startsWith('.') ? beside(module) : rooted(module.slice(2)));
      }
    }
    return [...new Set(found.flat())].filter((other) => other !== path);
  };
}
