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
import { filesNaming } from '../../workspace/ignored/references.ts';
import type { CheckContext } from '../run/run.ts';
import { familyOf } from '../run/targets.ts';
import { testFilesOf } from '../../ecosystems/test-checks.ts';
import { caseListsIn, listedIn } from './case-lists.ts';
import { guardsIn } from './guards.ts';
import { causesInSource, fileCause, type Withheld } from './references.ts';
import { definedNames, withDefinitions } from './skip-condition.ts';

const SETS_OR_WRITES =
  /(env|environ|ENV)(\.\w+|\[.*\]) *(\|\||\?\?)?=[^=]|environ\.setdefault|setenv|stubEnv|set_var|write|mkdir|makedirs|unlink|remove|\brm/i;
/** The runner calls these, and no test names them. */
const HOOK = /^(pytest_|set_?up$|TestMain$)/i;

/** The env files that tools load for tests. */
const ENV_FILE = /(^|\/)\.env(\.local|\.test\w*(\.local)?)?$/;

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
  family: ReturnType<typeof familyOf>;
  /** The name by which it is imported. */
  module: string;
  /** Its lines that import something. */
  imports: string;
  /** Whether a runner loads it for a test of its language that does not import it. */
  loadedFor: (test: RepoPath) => boolean;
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
  const naming = (words: string[]) => filesNaming(context.workspace, tree.id, words);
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

/**
 * Only test code is searched for them: a product that acts on DEBUG is no test that was left out. The code under test is
 * read for what the names in a guard stand for.
 */
export async function searchTree(
  tree: Pick<FrozenTree, 'readText'>,
  { withheldVariables: own, withheldPaths, fromFiles = new Map() }: Lacking,
  naming: (words: string[]) => Promise<RepoPath[]>,
): Promise<ClosedGuard[]> {
  const withheldVariables = [...own, ...fromFiles.keys()];
  const sourcesNaming = async (words: string[], fits = isTestCode): Promise<Source[]> => {
    const paths = (await naming(words)).filter(fits);
    return Promise.all(paths.map(async (path) => sourceOf(path, (await tree.readText(path)) ?? '')));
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
  const holders = (await sourcesNaming(names, isCode)).flatMap((source) => {
    const [lines, lacked] = [splitLines(source.text), lackedBy([source.text])];
    if (causesInSource(source.text, lacked).length === 0)
      return isTestCode(source.path) ? { ...source, exported: [], leads: [] } : [];
    const readers = definedNames(lines).filter((name) => causesInSource(withDefinitions(name, [lines]), lacked)[0]);
    const owners = guardsIn(source.text).flatMap(({ owner }) => owner ?? []);
    return {
      ...source,
      exported: isTestCode(source.path) ? [] : readers,
      leads: [source.module, ...readers, ...owners],
    };
  });
  const leads = [...new Set(holders.flatMap((holder) => holder.leads))];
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
      const helpers = holders.filter((holder) => uses(file, holder) || takesAny(file, holder)).map(({ text }) => text);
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
        const callers = files.filter((other) => uses(other, file) && (runsOnLoad || hasWord(other.text, owner)));
        const holdsBack = (test: RepoPath) =>
          test === file.path ||
          (runsOnLoad && familyOf(test) === file.family && file.loadedFor(test)) ||
          // What one helper calls is taken as used by the tests of its language.
          callers.some(({ path }) => path === test || (!isRunnableTest(path) && familyOf(path) === familyOf(test)));
        return { place: `${displayPath(file.path)}:${line}`, causes: causes.map(viaFile), holdsBack };
      });
    });
}

const isCode = (path: RepoPath) => isRunnableTest(path) || ECOSYSTEMS.some(({ sources }) => sources.test(path));
const isTestCode = (path: RepoPath) => isRunnableTest(path) || (isTestPath(path) && isCode(path));

const hasWord = (text: string, word: string) =>
  text.includes(word) && new RegExp(`\\b${escapeRegExp(word)}\\b`).test(text);

function sourceOf(path: RepoPath, text: string): Source {
  const module = posix.basename(path.replace(/(\/(index|__init__|mod))?\.\w+$/, ''));
  const imports = splitLines(text).filter((line) => /\b(import|from|require\w*|use|mod|extends)\b/.test(line));
  return { path, text, family: familyOf(path), module, imports: imports.join('\n'), loadedFor: loadedFor(path) };
}

function uses(user: Source, used: Source): boolean {
  if (user.path === used.path || user.family !== used.family) return false;
  return used.loadedFor(user.path) || hasWord(user.imports, used.module);
}

/** A test can take a name of the code under test through a package's index, and so name none of its modules. */
function takesAny(user: Source, { family, exported }: Source & { exported: string[] }): boolean {
  const takes = (name: string) => hasWord(user.imports, name) || new RegExp(`(\\.|::)${name}\\b`).test(user.text);
  return user.family === family && exported.some((name) => user.text.includes(name) && takes(name));
}

function loadedFor(path: RepoPath): Source['loadedFor'] {
  if (path.endsWith('.go')) return (test) => posix.dirname(path) === posix.dirname(test);
  if (posix.basename(path) === 'conftest.py') return (test) => test.startsWith(path.slice(0, -'conftest.py'.length));
  const isSetup = !isRunnableTest(path) && /setup[^/]*$|(_helper|\/support\/.*)\.rb$/i.test(path);
  return () => isSetup;
}
