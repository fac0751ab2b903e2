/** A script of the project's own that writes an ignored file, where no manifest or Make rule says how it is made. */
import { posix } from 'node:path';
import { escapeRegExp } from 'es-toolkit';
import { parentsOf } from '../../base/files.ts';
import type { Build, Project } from '../../ecosystems/environment.ts';
import { isProse } from '../../ecosystems/projects.ts';
import type { RepoPath } from '../../record/path.ts';
import { splitLines } from '../../record/text.ts';
import { quote } from '../../record/text.ts';

const INTERPRETERS = new Map(
  Object.entries({ '.py': 'python3', '.js': 'node', '.cjs': 'node', '.mjs': 'node', '.rb': 'ruby', '.sh': 'bash' }),
);
const NAMED_AS_GENERATOR = /(^|[/_.-])(code)?gen(erate)?([_.-][^/]*)?$/;
const IS_SCRIPT = /(^|\/)(scripts?|tools?|hack)\/|\.sh$/;
const WRITES = /[^=-]>|\b(cp|tee)\b|\s-o\s|write|['"]wb?['"]/i;
const DOES_MORE = /release|publish|deploy|install|download|fetch|clean/i;
const DOCS = ['README', 'CONTRIBUTING', 'DEVELOPMENT'].flatMap((name) => [name, `${name}.md`, `${name}.rst`]);

export interface GeneratorScript {
  build: Build;
  /** Whether the script is that file, or names it or its folder. */
  reads(path: RepoPath): boolean;
}

/** Undefined unless exactly one script writes the files, and some other file refers to them. */
export async function generatorScript(
  files: RepoPath[],
  referrers: RepoPath[],
  { isTest, tree }: Project,
): Promise<GeneratorScript | undefined> {
  const names = files.slice(0, 20).map((file) => posix.basename(file));
  const writers = [];
  for (const path of referrers.length > 1 ? referrers : []) {
    const isNamed = NAMED_AS_GENERATOR.test(path);
    const interpreter = INTERPRETERS.get(posix.extname(path));
    if (!interpreter || isTest(path) || DOES_MORE.test(path) || !(isNamed || IS_SCRIPT.test(path))) continue;
    const text = (await tree.readText(path)) ?? '';
    const writes = text.split('\n').some((line) => WRITES.test(line) && names.some((name) => line.includes(name)));
    if (isNamed || writes) writers.push({ path, text, command: `${interpreter} ${quote(`./${path}`)}` });
  }
  if (writers.length !== 1) return undefined;
  const { path, text, command } = writers[0]!;
  const folders = [...text.matchAll(/([\w.-]+)\/\*[*/]*([\w.]*)/g)];
  return {
    build: { folder: '', command, order: 0, isInput: (file) => !isProse(file) },
    reads: (file) =>
      file === path ||
      text.includes(posix.basename(file)) ||
      folders.some(([, folder, ending]) => `/${file}`.includes(`/${folder}/`) && file.endsWith(ending!)),
  };
}

/** A differing file that the docs name, or whose folder they name, in the command that writes one of the files. */
export async function documentedInput(files: RepoPath[], project: Project): Promise<RepoPath | undefined> {
  const writes = files
    .slice(0, 20)
    .map((file) => new RegExp(`(>|\\s-o|--out\\w*=?)\\s*(\\./)?${escapeRegExp(file)}\\b`));
  const named = new Set<string>();
  for (const doc of DOCS) {
    const lines = splitLines((await project.tree.readText(doc)) ?? '');
    const commands = lines.filter((line) => writes.some((pattern) => pattern.test(line)));
    for (const word of commands.join(' ').match(/[\w./-]+/g) ?? []) named.add(word.replace(/^\.\/|\/$/g, ''));
  }
  if (named.size === 0) return undefined;
  return (await project.differing()).find((file) => [file, ...parentsOf(file)].some((path) => named.has(path)));
}
