/** Finds the guards in tests, and in the helpers that they use, that would open for the owner. */
import { posix } from 'node:path';
import { remembered } from '../../base/remembered.ts';
import { isRunnableTest } from '../../ecosystems/declarations.ts';
import { ECOSYSTEMS } from '../../ecosystems/ecosystems.ts';
import { isTestPath } from '../../ecosystems/test-files.ts';
import { escapeRegExp } from '../../ecosystems/tree-files.ts';
import type { Check } from '../../record/check.ts';
import { displayPath, type RepoPath } from '../../record/path.ts';
import type { Cause } from '../../record/remedy.ts';
import { splitLines } from '../../record/text.ts';
import type { FrozenTree } from '../../record/tree.ts';
import { testsNaming } from '../../workspace/ignored/references.ts';
import type { CheckContext } from '../run/run.ts';
import { familyOf, testFilesOf } from '../run/targets.ts';
import { guardsIn } from './guards.ts';
import { causesInSource, type Withheld } from './references.ts';
import { definedNames, withDefinitions } from './skip-condition.ts';

const MOST_FILES_READ = 200;
const SETS_OR_WRITES =
  /(env|environ|ENV)(\.\w+|\[.*\]) *(\|\||\?\?)?=[^=]|environ\.setdefault|setenv|stubEnv|set_var|write|mkdir|makedirs|unlink|remove|\brm/i;
/** The runner calls these, and no test names them. */
const HOOK = /^(pytest_|set_?up$|TestMain$)/i;

interface Source {
  path: RepoPath;
  text: string;
}

interface ClosedGuard {
  /** As `path:line`. */
  place: string;
  causes: Cause[];
  /** Whether it keeps a test file from testing something. */
  holdsBack: (test: RepoPath) => boolean;
}

const searches = new WeakMap<CheckContext, Map<string, Promise<ClosedGuard[]>>>();

/** Those that bear on the check's tests, and what they lack. The checks of a round share one search of a tree. */
export async function closedGuards(
  check: Check,
  tree: FrozenTree,
  { withheldVariables = [], withheldPaths = [] }: Withheld,
  context: CheckContext,
): Promise<{ places: string[]; causes: Cause[] }> {
  const naming = (words: string[]) => testsNaming(context.workspace, tree.id, words);
  const all = await remembered(
    remembered(searches, context, () => new Map<string, Promise<ClosedGuard[]>>()),
    JSON.stringify([tree.id, withheldVariables, withheldPaths]),
    () => searchTree(tree, { withheldVariables, withheldPaths }, naming),
  );
  const tests = all.length > 0 ? await testFilesOf(check, tree) : [];
  const own = all.filter(({ holdsBack }) => tests.some(holdsBack));
  return { places: own.map(({ place }) => place), causes: own.flatMap(({ causes }) => causes) };
}

/** Only test code is read: a product that acts on DEBUG is no test that was left out. */
export async function searchTree(
  tree: Pick<FrozenTree, 'readText'>,
  { withheldVariables, withheldPaths }: { withheldVariables: string[]; withheldPaths: RepoPath[] },
  naming: (words: string[]) => Promise<RepoPath[]>,
): Promise<ClosedGuard[]> {
  const sourcesNaming = async (words: string[]): Promise<Source[]> => {
    const paths = (await naming(words)).filter(isTestCode).slice(0, MOST_FILES_READ);
    return Promise.all(paths.map(async (path) => ({ path, text: (await tree.readText(path)) ?? '' })));
  };
  /** A variable that the tests set, or a file that they write, is their own. */
  const lackedBy = (texts: string[]): Withheld => {
    const setting = texts.flatMap(splitLines).filter((line) => SETS_OR_WRITES.test(line));
    const isLacked = (name: string) => !setting.some((line) => line.includes(name));
    return {
      withheldVariables: withheldVariables.filter(isLacked),
      withheldPaths: withheldPaths.filter((path) => isLacked(posix.basename(path))),
      hostsRefused: [],
    };
  };

  const holders = await sourcesNaming([...withheldVariables, ...withheldPaths.map((path) => posix.basename(path))]);
  const leads = holders.flatMap(({ path, text }) => {
    const [lines, lacked] = [splitLines(text), lackedBy([text])];
    if (causesInSource(text, lacked).length === 0) return [];
    const reads = (name: string) => causesInSource(withDefinitions(name, [lines]), lacked).length > 0;
    const owners = guardsIn(text).flatMap(({ owner }) => owner ?? []);
    return [moduleOf(path), ...definedNames(lines).filter(reads), ...owners];
  });
  const files = [...new Map([...holders, ...(await sourcesNaming(leads))].map((one) => [one.path, one])).values()];

  return files
    .toSorted((a, b) => a.path.localeCompare(b.path))
    .flatMap((file) => {
      const helpers = holders.filter((holder) => uses(file, holder)).map(({ text }) => text);
      const users = files.filter((other) => uses(other, file));
      const isHelper = !isRunnableTest(file.path);
      const lacked = lackedBy([file.text, ...helpers]);
      return guardsIn(file.text, { helpers, isHelper }).flatMap(({ line, condition, owner }) => {
        const causes = causesInSource(condition, lacked);
        if (causes.length === 0) return [];
        const runsOnLoad = owner === undefined || HOOK.test(owner) || /autouse/.test(file.text);
        const callers = users.filter(({ text }) => runsOnLoad || hasWord(text, owner));
        const holdsBack = (test: RepoPath) =>
          test === file.path ||
          (runsOnLoad && isLoadedFor(test, file.path)) ||
          // What one helper calls is taken as used by the tests of its language.
          callers.some(({ path }) => path === test || (!isRunnableTest(path) && familyOf(path) === familyOf(test)));
        return { place: `${displayPath(file.path)}:${line}`, causes, holdsBack };
      });
    });
}

const isTestCode = (path: RepoPath) =>
  isRunnableTest(path) || (isTestPath(path) && ECOSYSTEMS.some(({ sources }) => sources.test(path)));

const hasWord = (text: string, word: string) => new RegExp(`\\b${escapeRegExp(word)}\\b`).test(text);

/** The name by which a file is imported. */
const moduleOf = (path: RepoPath) => posix.basename(path.replace(/(\/(index|__init__|mod))?\.\w+$/, ''));

function uses(user: Source, { path }: Source): boolean {
  if (user.path === path || familyOf(user.path) !== familyOf(path)) return false;
  if (isLoadedFor(user.path, path)) return true;
  const imports = splitLines(user.text).filter((line) => /\b(import|from|require\w*|use|mod|extends)\b/.test(line));
  return imports.some((line) => hasWord(line, moduleOf(path)));
}

/** Whether a runner loads a file for a test that does not import it. */
function isLoadedFor(test: RepoPath, path: RepoPath): boolean {
  if (familyOf(test) !== familyOf(path)) return false;
  if (path.endsWith('.go')) return posix.dirname(path) === posix.dirname(test);
  if (posix.basename(path) === 'conftest.py') return test.startsWith(path.slice(0, -'conftest.py'.length));
  return !isRunnableTest(path) && /setup[^/]*$|(_helper|\/support\/.*)\.rb$/i.test(path);
}
