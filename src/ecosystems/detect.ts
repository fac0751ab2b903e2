import { posix } from 'node:path';
import type { Check } from '../record/check.ts';
import type { RepoPath } from '../record/path.ts';
import type { FrozenTree } from '../record/tree.ts';
import { type TestTarget, testTarget } from './commands/test-target.ts';
import { type Witness, workflowSteps } from './commands/workflows.ts';
import { isRunnableTest } from './declarations.ts';
import type { Detected, Folder } from './detection.ts';
import type { Ecosystem } from './ecosystem.ts';
import { ECOSYSTEMS } from './ecosystems.ts';
import { isTestPath } from './test-files.ts';
import { pathsIn } from './tree-files.ts';

/** Of more subprojects than this, each is checked only when a file in it changes. */
const MOST_ALWAYS_CHECKED = 8;
const MOST_TESTS_READ = 20;
/** A language with fewer source files than this share of the main one's is a side project. */
const LEAST_SHARE = 0.25;
const NOT_OURS =
  /(^|\/)(\.[^/]+|node_modules|vendor|third[_-]?party|extern(al)?|deps|examples?|samples?|demos?|playground|docs?|website|bench(marks?)?|fuzz|templates?)\//;

interface Survey {
  tree: FrozenTree;
  root: string | undefined;
  all: RepoPath[];
  everything: ReadonlySet<RepoPath>;
  witnesses: Witness[];
}

type Found = Detected & Pick<Check, 'cwd' | 'paths'> & { ecosystem: Ecosystem };

const runsTests = ({ kind }: Detected) => kind !== 'static';
const inFolder = (path: RepoPath) => [`/${path.replace(/[*?[\\]/g, '\\$&')}/`];

/** The commands that the owner of a tree would type to check it. `root` is the checkout, if there is one. */
export async function detectChecks(tree: FrozenTree, root?: string): Promise<Check[]> {
  const all = await pathsIn(tree);
  const target = await testTarget(tree, root);
  const witnesses = [
    ...(target?.steps.map((step) => ({ ...step, folder: '.' })) ?? []),
    ...(await workflowSteps(tree)),
  ];
  const survey = { tree, root, all, everything: new Set(all), witnesses };
  const found = (await Promise.all(ECOSYSTEMS.map((ecosystem) => detectIn(ecosystem, survey)))).flat();

  const own = all.filter((path) => !NOT_OURS.test(path));
  const sizes = new Map(ECOSYSTEMS.map((one) => [one, own.filter((path) => one.sources.test(path))]));
  const sizeOf = (ecosystem: Ecosystem) => sizes.get(ecosystem)!.length;
  const largest = Math.max(...ECOSYSTEMS.map(sizeOf));
  const isSide = ({ ecosystem, installed }: Found) =>
    sizeOf(ecosystem) < largest && !(installed ?? sizeOf(ecosystem) >= LEAST_SHARE * largest);

  const hasMain = found.some((check) => runsTests(check) && !isSide(check));
  const usesMake =
    target !== undefined &&
    (found.some((check) => replaces(target, check)) ||
      (!hasMain && !found.some((check) => runsTests(check) && target.runs.includes(check.ecosystem))));
  const checks: Check[] = usesMake ? [{ id: 'make-test', run: `make ${target.name}` }] : [];
  for (const check of found) {
    const { ecosystem, basis, installed, ...plain } = check;
    const isCovered = usesMake && runsTests(check) && (replaces(target, check) || target.runs.includes(ecosystem));
    if (isCovered && (!check.cwd || target.entersFolders)) continue;
    if (!isSide(check) || !(hasMain || usesMake)) checks.push(plain);
    else if (runsTests(check)) {
      // The owner may never have installed its tools, which matters only to a change that touches it.
      const endings = new Set(sizes.get(ecosystem)!.map((path) => `*${posix.extname(path)}`));
      checks.push({ ...plain, paths: check.cwd ? inFolder(check.cwd) : [...endings] });
    }
  }
  return checks.map((check, at) =>
    checks.findIndex(({ id }) => id === check.id) < at ? { ...check, id: `${check.id}-${at}` } : check,
  );
}

function replaces({ runs, isSelfContained, prepares }: TestTarget, check: Found): boolean {
  if (!isSelfContained || !runsTests(check) || check.cwd) return false;
  if (check.basis === 'guessed') return runs.length === 0 || runs.includes(check.ecosystem);
  return check.basis === 'standard' && prepares && runs.includes(check.ecosystem);
}

/** The checks of the root or, if it has no tests in this language, those of its subprojects. */
async function detectIn(ecosystem: Ecosystem, survey: Survey): Promise<Found[]> {
  const { detection } = ecosystem;
  if (!detection) return [];
  const { manifests, skipsInnerProjects } = detection;
  const detect = async (path: RepoPath) =>
    (await detection.detect(folderAt(path, ecosystem, survey))).map((check) => ({ ...check, ecosystem }));
  const atRoot = await detect('.');
  // A runner may find the tests of every subproject from the root, but would run them without the subproject's settings.
  const isProject = atRoot.some(runsTests) && manifests.some((name) => survey.everything.has(name));
  if (isProject && !skipsInnerProjects) return atRoot;

  const nested = survey.all.filter(
    (path) =>
      path.includes('/') && manifests.includes(posix.basename(path)) && !NOT_OURS.test(path) && !isTestPath(path),
  );
  const projects = new Map<RepoPath, Found[]>();
  for (const path of [...new Set(nested.map((file) => posix.dirname(file)))].toSorted()) {
    const outer = [...projects].filter(([folder]) => path.startsWith(`${folder}/`)).flatMap(([, found]) => found);
    if (outer.some(runsTests) && !skipsInnerProjects) continue;
    // A linter higher up covers the folders below it.
    const found = (await detect(path)).filter(
      (check) => runsTests(check) || ![...atRoot, ...outer].some((other) => other.id === check.id),
    );
    if (found.length > 0) projects.set(path, found);
  }
  const testedBelow = [...projects.values()].flat().some(runsTests);
  const onChange = isProject || projects.size > MOST_ALWAYS_CHECKED;
  return [
    ...atRoot.filter((check) => isProject || !runsTests(check) || !testedBelow),
    ...[...projects].flatMap(([path, found]) =>
      found.map((check) => ({
        ...check,
        id: `${path}:${check.id}`,
        cwd: path,
        ...(onChange && { paths: inFolder(path) }),
      })),
    ),
  ];
}

function folderAt(path: RepoPath, ecosystem: Ecosystem, { all, witnesses, ...survey }: Survey): Folder {
  const files =
    path === '.' ? all : all.filter((file) => file.startsWith(`${path}/`)).map((file) => file.slice(path.length + 1));
  const tests = files.filter((file) => ecosystem.sources.test(file) && isRunnableTest(file) && !NOT_OURS.test(file));
  // Python's tools take any line ending.
  const read = async (file: string) =>
    ((await survey.tree.readText(posix.join(path, file))) ?? '').replace(/\r\n?/g, '\n');
  return {
    ...survey,
    path,
    files,
    tests,
    witnesses: witnesses.filter(({ folder }) => folder === path),
    read,
    anyTestSays: async (content) =>
      (await Promise.all(tests.slice(0, MOST_TESTS_READ).map(read))).some((text) => content.test(text)),
  };
}
