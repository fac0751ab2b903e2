import { posix } from 'node:path';
import type { FrozenTree } from '../../record/tree.ts';
import type { Narrowing, NarrowingRequest, Selected } from '../selection.ts';
import { folderWith, pathsIn, relativeTo } from '../tree-files.ts';

/** Maven plugins that the whole run has answered for. */
const ANALYZERS = ['checkstyle', 'pmd', 'spotbugs', 'spotless.check', 'enforcer', 'rat', 'animal.sniffer', 'jacoco'];

export async function narrow(request: NarrowingRequest): Promise<Narrowing | undefined> {
  const { tree, folder, programs, selected } = request;
  const call = programs.find((program) => /^(\S*\/)?(mvn|gradle)w? /.test(program));
  if (!call || / (-Dtest=|--tests|-pl|--projects|-p|--project-dir)/.test(call)) return undefined;
  const isMaven = /^\S*mvn/.test(call);
  const paths = new Set(await pathsIn(tree));
  const tests = await Promise.all(selected.map((one) => classAndMethod(one, tree)));
  // A Gradle project need not have a build file of its own.
  const moduleOf = (file: string) =>
    isMaven ? folderWith(['pom.xml'], file, paths) : /^(.*?)\/src\//.exec(`./${file}`)?.[1];
  const modules = [...new Set(selected.map(({ file }) => relativeTo(folder, moduleOf(file) ?? folder)))];

  if (isMaven) {
    const patterns = tests.map(({ owner, method }) => (method ? `${owner}#${method}*` : `${owner},${owner}$*`));
    const add = [
      `-Dtest=${[...new Set(patterns)].join(',')}`,
      '-Dsurefire.failIfNoSpecifiedTests=false',
      '-DfailIfNoTests=false',
      ...ANALYZERS.map((plugin) => `-D${plugin}.skip=true`),
    ];
    if (!modules.includes('.')) add.push('--projects', modules.join(','), '--also-make');
    return { rewrite: { program: 'mvn', add } };
  }
  // Gradle fails each test task in which the filter matches nothing, so only one project's task is run.
  if (modules.length > 1 || !/ test( |$)/.test(call)) return undefined;
  const task = modules[0] === '.' && folder === '.' ? [':test'] : ['--project-dir', modules[0]!, 'test'];
  const filters = new Set(tests.map(({ owner, method }) => `--tests=${owner}${method ? `.${method}` : ''}*`));
  return { rewrite: { program: 'gradle', drop: ['test'], add: [...task, ...filters] } };
}

/** A test with a display name, or in a nested class, selects its whole file. */
async function classAndMethod({ file, titles }: Selected, tree: FrozenTree) {
  const text = (await tree.readText(file)) ?? '';
  const owner = [/^package\s+([\w.]+)/m.exec(text)?.[1], posix.parse(file).name].filter(Boolean).join('.');
  const method = /^\w+(?=$|[([{])/.exec(titles[1] ?? '')?.[0];
  const isPlain = titles[0] === owner && new RegExp(`\\b(void|fun) ${method}\\(`).test(text);
  return { owner, method: isPlain ? method : undefined };
}
