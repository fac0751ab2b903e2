import { posix } from 'node:path';
import { remembered } from '../../base/remembered.ts';
import { isTestPath } from '../../ecosystems/test-files.ts';
import type { Check } from '../../record/check.ts';
import type { RepoPath } from '../../record/path.ts';
import type { Cause } from '../../record/remedy.ts';
import type { FrozenTree } from '../../record/tree.ts';
import { silentPort } from '../../sandbox/service.ts';
import { findTest } from '../cite/test-source.ts';
import { failedOutsideTests, type Test } from '../observation.ts';
import { plainLine } from '../read/read-log.ts';
import type { CheckContext, Run } from '../run/run.ts';
import { causesInMessage, causesInSource, hostCause, loopbackPorts, portCause } from './references.ts';
import { causesInScripts } from './scripts.ts';
import { setupFault } from './setup-fault.ts';
import { skipCondition } from './skip-condition.ts';

const MOST_FAILURES_READ = 50;
const MOST_IMPORTS_READ = 20;
const MOST_CAUSES = 10;
const NO_CONNECTION = /refused|connect|fetch failed|network/i;

export interface Diagnosis {
  causes: Cause[];
  /** The tests that skip themselves for want of something that the owner has. */
  withheldFrom: Test[];
  /** The causes of each failed test that was read, by its name. */
  byTest: Map<string, Cause[]>;
}

/** The tests of `run` to explain. */
interface Symptoms {
  failed: Test[];
  skipped: Test[];
}

/**
 * Why tests fail or skip themselves in a run. `tree` is the base, and so is the run's tree where a test fails: a change
 * must not be able to ask for the person's secrets by naming them.
 */
export async function findCauses(
  { check, run, tree }: { check: Check; run: Run; tree: FrozenTree },
  { failed, skipped }: Symptoms,
  context: CheckContext,
): Promise<Diagnosis> {
  const sources = new TestSources(tree);
  const causes: Cause[] = [];
  const isBroken = failedOutsideTests(run) && !run.timedOut;
  if (isBroken || failed.length > 0) {
    const fault = await setupFault(check, run, tree, context);
    if (fault) causes.push(fault);
  }
  if (isBroken) {
    for await (const line of context.ledger.blobs.lines(run.log)) {
      if (causes.length < 100) causes.push(...causesInMessage(plainLine(line), run, check.ports));
    }
  }
  const listening = new Map<number, Promise<boolean>>();
  /** The services of this machine that a text names. */
  const servicesIn = async (text: string) => {
    const found: Cause[] = [];
    for (const port of new Set(loopbackPorts(text).filter((one) => !check.ports?.includes(one)))) {
      if (await remembered(listening, port, async () => (await silentPort([port])) === undefined))
        found.push(portCause(port));
    }
    return found;
  };
  let refusals: Promise<string> | undefined;
  const byTest = new Map<string, Cause[]>();
  let isUnexplained = isBroken && causes.length === 0;
  for (const test of failed.slice(0, MOST_FAILURES_READ)) {
    let found = causesInMessage(test.message, run, check.ports);
    if (found.length === 0) {
      const source = await sources.of(test);
      const code = source ? [source.text, ...source.imported].join('\n') : '';
      // A long message is cut, and some clients do not say what they failed to reach.
      const logged = NO_CONNECTION.test(test.message) ? await (refusals ??= linesWithPorts(run, context)) : '';
      found = [...causesInSource(code, run), ...(await servicesIn(`${code}\n${logged}`))];
    }
    byTest.set(test.name, found);
    isUnexplained ||= found.length === 0;
    causes.push(...found);
  }
  if (isUnexplained) causes.push(...run.hostsRefused.map(hostCause));
  if (isBroken && causes.length === 0) causes.push(...(await causesInScripts(check, tree, run)));

  const withheldFrom: Test[] = [];
  const conditions = new Map<string, Promise<string>>();
  for (const test of skipped) {
    const source = await sources.of(test);
    // The cases of one table share their source.
    const read = () => (source ? skipCondition(source.text, source.line, source.imported) : '');
    const condition = await remembered(conditions, `${source?.line} ${source?.path}`, async () => read());
    const found = [...causesInSource(condition, run), ...(condition ? causesInMessage(test.message, run) : [])];
    found.push(...(await servicesIn(condition)));
    if (found.length > 0) withheldFrom.push(test);
    causes.push(...found);
  }
  return {
    causes: [...new Map(causes.map((cause) => [cause.text, cause])).values()].slice(0, MOST_CAUSES),
    withheldFrom,
    byTest,
  };
}

async function linesWithPorts({ log }: Run, { ledger }: CheckContext): Promise<string> {
  const found = new Set<string>();
  for await (const line of ledger.blobs.lines(log)) {
    if (found.size < MOST_FAILURES_READ && loopbackPorts(plainLine(line)).length > 0) found.add(plainLine(line));
  }
  return [...found].join('\n');
}

/** The skipped tests of a run. A file that skips itself whole is one, and a suite that holds a failure is none. */
export function skippedIn({ tests }: Run): Test[] {
  const filesWithTests = new Set(tests?.filter(({ titles }) => titles.length > 0).map(({ file }) => file));
  const hasChild = (suite: Test) => tests!.some((test) => test !== suite && test.name.startsWith(`${suite.name} › `));
  const isLeaf = (test: Test) =>
    !test.group || (test.titles.length > 0 ? !hasChild(test) : !filesWithTests.has(test.file));
  return tests?.filter((test) => test.outcome === 'skipped' && isLeaf(test)) ?? [];
}

/** A test's file, and the files of the repository that it takes names from. Each is read once. */
export class TestSources {
  private readonly tree: FrozenTree;
  private readonly imports = new Map<RepoPath, Promise<string[]>>();

  constructor(tree: FrozenTree) {
    const texts = new Map<RepoPath, Promise<string | undefined>>();
    const readText = (path: RepoPath) => remembered(texts, path, () => tree.readText(path));
    this.tree = { ...tree, readText };
  }

  async of(test: Test) {
    const place = await findTest(test, this.tree);
    const text = place && (await this.tree.readText(place.path));
    if (!place || text === undefined) return undefined;
    const imported = await remembered(this.imports, place.path, () => this.importedBy(place.path, text));
    return { ...place, text, imported };
  }

  private async importedBy(path: RepoPath, text: string): Promise<string[]> {
    const folder = posix.dirname(path);
    const relative = [...text.matchAll(/['"](\.\.?\/[^'"]*)['"]/g)].map((match) => stem(posix.join(folder, match[1]!)));
    const modules = [...text.matchAll(/^(?:from|import) \.*([\w.]+)/gm)].map((match) => match[1]!.replaceAll('.', '/'));
    const isImported = (file: RepoPath) => {
      if (posix.basename(file) === 'conftest.py') return path.startsWith(file.slice(0, -'conftest.py'.length));
      if (path.endsWith('.go')) return posix.dirname(file) === folder && isTestPath(file);
      if (path.endsWith('.py'))
        return file.endsWith('.py') && modules.some((name) => `/${stem(file)}`.endsWith(`/${name}`));
      return relative.includes(stem(file));
    };
    const files = (await this.tree.files())
      .map((file) => file.path)
      .filter((file) => file !== path && isImported(file));
    return Promise.all(files.slice(0, MOST_IMPORTS_READ).map(async (file) => (await this.tree.readText(file)) ?? ''));
  }
}

const stem = (path: string) => path.replace(/\.([cm]?[jt]sx?|py|rb)$/, '').replace(/\/(index|__init__)?$/, '');
