import { posix } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { statOf } from '../../base/files.ts';
import { userName } from '../../git/checkout.ts';
import { checkLocalCommands } from '../../policy/local-limits.ts';
import { containsMask } from '../../record/text.ts';
import type { CheckReport } from '../../record/check.ts';
import { Failure } from '../../record/failure.ts';
import { lapsedMarks } from '../../record/known-failures.ts';
import { entriesOf, type LocalSetup, unmarkedFailures, valueOf } from '../../record/local-setup.ts';
import { displayPath } from '../../record/path.ts';
import type { KnownFailure, Remedy } from '../../record/remedy.ts';
import type { Task } from '../../record/task.ts';
import { nameSome } from '../../record/text.ts';
import { VARIABLE_NAME } from '../../sandbox/environment.ts';
import { isForwardable } from '../../sandbox/network.ts';
import { isForbidden } from '../../workspace/storable.ts';
import { requireAction } from '../../task/actions.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import type { RepositoryContext } from '../context.ts';
import { today } from '../rules/policy-queries.ts';
import { policyFor } from '../rules/policy.ts';
import { reasonFor, requiredText } from '../decisions/typed-text.ts';
import { refusalOf } from './in-force.ts';
import { readLocal, updateLocal } from './store.ts';
import { whyUseless } from './useless.ts';

const bad = (message: string) => new Failure('usage', 'bad-remedy', message);

function checked({ root }: Workspace, remedy: Remedy): Remedy {
  switch (remedy.kind) {
    case 'variable':
      if (VARIABLE_NAME.test(remedy.name)) return remedy;
      throw bad('Give the name of a variable without its value. The value is read from your environment for each run.');
    case 'file': {
      const path = posix.normalize(remedy.path).replace(/\/$/, '');
      if (!isForbidden(path) && statOf(root, path)) return { ...remedy, path };
      throw bad(
        `${displayPath(remedy.path)} is no file or folder of the checkout. Write its path from the repository root.`,
      );
    }
    case 'host':
      if (/^(?:\*\.(?=.*\.))?[\w-]+(?:\.[\w-]+)*$/.test(remedy.host))
        return { ...remedy, host: remedy.host.toLowerCase() };
      throw bad(`${JSON.stringify(remedy.host)} is not a host name. Write it without a scheme, port or path.`);
    case 'port':
      if (isForwardable(remedy.port)) return remedy;
      throw bad(
        `Port ${remedy.port} cannot be opened in the sandbox. Use one from 1024 to 65535, other than 1080 and 3128.`,
      );
  }
}

export async function allow(repo: RepositoryContext, remedies: Remedy[], id?: string): Promise<LocalSetup> {
  const { workspace } = repo;
  const policy = await policyFor(workspace, await today(repo));
  const wanted = remedies.map((remedy) => checked(workspace, remedy));
  for (const remedy of wanted) {
    const refusal = await refusalOf(workspace, policy, remedy);
    if (refusal) throw refusal;
  }
  const task = id === undefined ? undefined : await repo.tasks.get(id);
  const useless = await whyUseless(workspace, policy, wanted, task);
  if (useless) throw bad(useless);
  return updateLocal(workspace, ({ allowed }) => ({
    allowed: [...new Map([...allowed, ...wanted].map((one) => [`${one.kind} ${valueOf(one)}`, one])).values()],
  }));
}

/** It replaces the commands of its kind, unless it is a check to `add`. */
export async function keepCommand(
  repo: RepositoryContext,
  kind: 'check' | 'setup',
  text: string,
  { add = false },
): Promise<LocalSetup> {
  const command = await requiredText(repo.workspace, text, 'command');
  if (containsMask(command))
    throw new Failure(
      'usage',
      'masked-command',
      'The command holds a secret. Put that in a variable, and allow the variable.',
    );
  checkLocalCommands(await policyFor(repo.workspace, await today(repo)), { checks: [command] });
  return updateLocal(repo.workspace, ({ checks }) =>
    kind === 'setup' ? { setup: command } : { checks: [...new Set([...(add ? checks : []), command])] },
  );
}

/** Each is named in full, or by a part that only it has. With no name, all are chosen. `among` says what `all` holds. */
function chosen(names: string[], all: string[], among: string): Set<string> {
  const list = (some: string[]) =>
    nameSome(
      some.map((name) => JSON.stringify(name)),
      10,
    );
  const resolve = (name: string) => {
    const found = all.includes(name) ? [name] : [...new Set(all.filter((one) => name && one.includes(name)))];
    if (found.length === 1) return found[0]!;
    const problem = found.length > 0 ? `fits several: ${list(found)}` : `is not among ${among}: ${list(all) || 'none'}`;
    throw new Failure('usage', 'unknown-name', `${JSON.stringify(name)} ${problem}.`);
  };
  return new Set(names.length > 0 ? names.map(resolve) : all);
}

export async function forgetLocal(repo: RepositoryContext, names: string[]): Promise<LocalSetup> {
  return updateLocal(repo.workspace, (local) => {
    const kept = entriesOf(local).map(({ name }) => name);
    const asListed = names.map((name) => (kept.includes(name) ? name : name.replace(/^\.\/|\/$/g, '')));
    const gone = chosen(asListed, kept, 'what is kept for this checkout');
    return {
      allowed: local.allowed.filter((remedy) => !gone.has(valueOf(remedy))),
      checks: local.checks.filter((check) => !gone.has(check)),
      setup: local.setup !== undefined && gone.has(local.setup) ? undefined : local.setup,
      known: local.known.filter(({ test }) => !gone.has(test)),
    };
  });
}

function chosenFailures(task: Task, names: string[]) {
  const open = unmarkedFailures(task);
  const tests = open.map(({ test }) => test);
  const wanted = chosen(names, tests, 'those that fail before the change too');
  return open.filter(({ test }) => wanted.has(test));
}

/** With no name, every test that fails on both trees. The marks hold for later tasks of this checkout too. */
export async function markKnown(repo: RepositoryContext, id: string, tests: string[], text: string): Promise<Task> {
  const reason = await reasonFor(repo.workspace, 'marking a failure as known', text);
  const [ledger, by] = await Promise.all([repo.tasks.find(id), userName(repo.workspace.root)]);
  await repo.tasks.whileHeld(ledger, 'being marked', async (task) => {
    requireAction(task, 'mark-known');
    const marks = chosenFailures(task, tests).map((one): KnownFailure => ({ ...one, reason, by }));
    await ledger.append({ type: 'failures-marked', marks });
    const isReplaced = (old: KnownFailure) => marks.some(({ check, test }) => check === old.check && test === old.test);
    await updateLocal(repo.workspace, ({ known }) => ({
      known: [...known.filter((old) => !isReplaced(old)), ...marks],
    }));
  });
  return repo.tasks.read(ledger);
}

/** Drops the marks whose test has passed, or has failed in another way, and gives them back. */
export async function dropLapsed(workspace: Workspace, report: CheckReport): Promise<KnownFailure[]> {
  const lapsed = lapsedMarks(report, (await readLocal(workspace)).known);
  const stays = (mark: KnownFailure) => !lapsed.some((one) => isDeepStrictEqual(one, mark));
  if (lapsed.length > 0) await updateLocal(workspace, ({ known }) => ({ known: known.filter(stays) }));
  return lapsed;
}
