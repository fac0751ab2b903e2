/** Finds the guards and lists of cases in tests, and in the helpers that they use, that would give the owner more. */
import { posix } from 'node:path';
import { parseEnv } from 'node:util';
import { escapeRegExp } from 'es-toolkit';
import { parentsOf } from '../../base/files.ts';
import { remembered } from '../../base/remembered.ts';
import { isRunnableTest } from '../../ecosystems/declarations.ts';
import { ECOSYSTEMS } from '../../ecosystems/ecosystems.ts';
import { isTestPath } from '../../ecosystems/test-files.ts';
import type { Check } from '../../record/check.ts';
import { displayPath, type RepoPath } from '../../record/path.ts';
import type { Cause } from '../../record/remedy.ts';
import { splitLines } from '../../record/text.ts';
import type { FrozenTree } from '../../record/tree.ts';
import { smallText } from '../../workspace/ignored/contents.ts';
import { testsNaming } from '../../workspace/ignored/references.ts';
import type { CheckContext } from '../run/run.ts';
import { familyOf, testFilesOf } from '../run/targets.ts';
import { caseListsIn, listedIn } from './case-lists.ts';
import { guardsIn } from './guards.ts';
import { causesInSource, fileCause, type Withheld } from './references.ts';
import { definedNames, withDefinitions } from './skip-condition.ts';

const MOST_FILES_READ = 200;
const SETS_OR_WRITES =
  /(env|environ|ENV)(\.\w+|\[.*\]) *(\|\||\?\?)?=[^=]|environ\.setdefault|setenv|stubEnv|set_var|write|mkdir|makedirs|unlink|remove|\brm/i;
/** The runner calls these, and no test names them. */
const HOOK = /^(pytest_|set_?up$|TestMain$)/i;

/** The env files that tools load for tests. */
const ENV_FILE = /(^|\/)\.env(\.local|\.test\w*(\.local)?)?$/;
/** The code under test that tests take their settings from. */
const SETTINGS_MODULE = /(^|\/)(config\w*|settings|env\w*|constants)(\/index|\/__init__)?\.\w+$/;

/** What the owner has and checks do not. */
interface Lacking {
  withheldVariables: string[];
  withheldPaths: RepoPath[];
  /** The names that the withheld env files set, each with its file. */
  fromFiles?: ReadonlyMap<string, RepoPath>;
}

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
    () => {
      const namesIn = (path: RepoPath) => Object.keys(parseEnv(smallText(context.workspace.root, path) ?? ''));
      const envFiles = withheldPaths.filter((path) => ENV_FILE.test(path));
      const set = envFiles.flatMap((path) => namesIn(path).map((name) => [name, path] as const));
      const fromFiles = new Map(set.filter(([name]) => !process.env[name]));
      return searchTree(tree, { withheldVariables, withheldPaths, fromFiles }, naming);
    },
  );
  const tests = all.length > 0 ? await testFilesOf(check, tree) : [];
  const own = all.filter(({ holdsBack }) => tests.some(holdsBack));
  return { places: [...new Set(own.map(({ place }) => place))], causes: own.flatMap(({ causes }) => causes) };
}

/** Only test code is searched for them: a product that acts on DEBUG is no test that was left out. */
export async function searchTree(
  tree: Pick<FrozenTree, 'readText'>,
  { withheldVariables: own, withheldPaths, fromFiles = new Map() }: Lacking,
  naming: (words: string[]) => Promise<RepoPath[]>,
): Promise<ClosedGuard[]> {
  const withheldVariables = [...own, ...fromFiles.keys()];
  const sourcesNaming = async (words: string[], fits = isTestCode): Promise<Source[]> => {
    const paths = (await naming(words)).filter(fits).slice(0, MOST_FILES_READ);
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

  const names = [...withheldVariables, ...withheldPaths.map((path) => posix.basename(path))];
  const holders = await sourcesNaming(
    names,
    (path) => isTestCode(path) || (isCode(path) && SETTINGS_MODULE.test(path)),
  );
  const leads = holders.flatMap(({ path, text }) => {
    const [lines, lacked] = [splitLines(text), lackedBy([text])];
    if (causesInSource(text, lacked).length === 0) return [];
    const reads = (name: string) => causesInSource(withDefinitions(name, [lines]), lacked).length > 0;
    const owners = guardsIn(text).flatMap(({ owner }) => owner ?? []);
    return [moduleOf(path), ...definedNames(lines).filter(reads), ...owners];
  });
  const folders = withheldPaths.flatMap(parentsOf).map((folder) => posix.basename(folder));
  const found = [...holders, ...(await sourcesNaming(leads)), ...(await sourcesNaming([...new Set(folders)]))];
  const files = [...new Map(found.map((one) => [one.path, one])).values()].filter(({ path }) => isTestCode(path));
  const viaFile = (cause: Cause) => {
    const file = cause.remedy?.kind === 'variable' && fromFiles.get(cause.remedy.name);
    return file ? fileCause(file, { hostsRefused: [] }) : cause;
  };

  return files
    .toSorted((a, b) => a.path.localeCompare(b.path))
    .flatMap((file) => {
      const helpers = holders.filter((holder) => uses(file, holder)).map(({ text }) => text);
      const users = files.filter((other) => uses(other, file));
      const isHelper = !isRunnableTest(file.path);
      const lacked = lackedBy([file.text, ...helpers]);
      const guards = guardsIn(file.text, { helpers, isHelper }).map(({ condition, ...guard }) => ({
        ...guard,
        causes: causesInSource(condition, lacked),
      }));
      const lists = caseListsIn(file.text, helpers).map(({ line, source, isListing }) => {
        const listed = listedIn(source, lacked.withheldPaths ?? []).map((path) => fileCause(path, lacked));
        // A file of cases that is missing fails the test, and a table is full of words that may be a file's name.
        const read = isListing ? [] : causesInSource(source, { ...lacked, withheldPaths: [] });
        return { line, owner: undefined, causes: [...listed, ...read] };
      });
      const others = lists.filter(
        (list) => !guards.some(({ line, causes }) => line === list.line && causes.length > 0),
      );
      return [...guards, ...others].flatMap(({ line, causes, owner }) => {
        if (causes.length === 0) return [];
        const runsOnLoad = owner === undefined || HOOK.test(owner) || /autouse/.test(file.text);
        const callers = users.filter(({ text }) => runsOnLoad || hasWord(text, owner));
        const holdsBack = (test: RepoPath) =>
          test === file.path ||
          (runsOnLoad && isLoadedFor(test, file.path)) ||
          // What one helper calls is taken as used by the tests of its language.
          callers.some(({ path }) => path === test || (!isRunnableTest(path) && familyOf(path) === familyOf(test)));
        return { place: `${displayPath(file.path)}:${line}`, causes: causes.map(viaFile), holdsBack };
      });
    });
}

const isCode = (path: RepoPath) => ECOSYSTEMS.some(({ sources }) => sources.test(path));
const isTestCode = (path: RepoPath) => isRunnableTest(path) || (isTestPath(path) && isCode(path));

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
