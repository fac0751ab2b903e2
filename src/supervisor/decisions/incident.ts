import { userName } from '../../git/checkout.ts';
import type { Ledger } from '../../ledger/ledger.ts';
import { maskedKinds } from '../../policy/redact.ts';
import type { Effect } from '../../record/agent.ts';
import { displayPath } from '../../record/path.ts';
import type { Task } from '../../record/task.ts';
import { frozenTree } from '../../workspace/trees.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import type { RepositoryContext } from '../context.ts';
import { reasonFor } from './typed-text.ts';

export async function markIncident(repo: RepositoryContext, id: string, text: string): Promise<Task> {
  const ledger = await repo.tasks.find(id);
  await ledger.append({
    type: 'incident-marked',
    by: await userName(repo.workspace.root),
    reason: await reasonFor(repo.workspace, 'marking an incident', text),
  });
  for (const effect of await credentialsInReach(repo.workspace, ledger))
    await ledger.append({ type: 'effect-noted', effect });
  return repo.tasks.read(ledger);
}

/** What the tools came across. No model saw these, but the agent's commands could read and send them. */
async function secretsMet(ledger: Ledger): Promise<string[]> {
  const lastCall = new Map<string, string>();
  const met = [];
  for (const { event } of await ledger.entries()) {
    if (event.type === 'tool-called') lastCall.set(event.agent, `${event.tool} ${event.summary}`);
    if (event.type !== 'tool-returned' && event.type !== 'command-ran') continue;
    // An outside agent is one command, with no tool call around it.
    if (event.type === 'command-ran' && lastCall.has(event.agent)) continue;
    const kinds = new Set<string>();
    for await (const line of ledger.blobs.lines(event.type === 'command-ran' ? event.log : event.output))
      for (const kind of maskedKinds(line)) kinds.add(kind);
    const where = lastCall.get(event.agent) ?? 'the agent command';
    if (kinds.size) met.push(`A secret (${[...kinds].join(', ')}) was masked in the output of: ${where}`);
  }
  return met;
}

/**
 * The credentials that were in reach of an agent or of the code that it wrote, and that are not yet among the task's
 * effects. On an ordinary task they would be noise, so they are listed only for an incident.
 */
async function credentialsInReach(workspace: Workspace, ledger: Ledger): Promise<Effect[]> {
  const task = await ledger.task();
  const rounds = [...task.earlierRounds, task];
  const given = rounds
    .flatMap(({ checks }) => checks)
    .flatMap(({ id, env = {}, envFile }) =>
      [...(envFile ? [`the variables in ${envFile}`] : []), ...Object.keys(env)].map(
        (what) => `The check ${id} ran the task's code with ${what}`,
      ),
    );
  const written = rounds
    .flatMap(({ findings }) => findings)
    .filter(({ lenses }) => lenses.includes('secrets'))
    .map(({ title, path }) => `${title}${path ? `, in ${displayPath(path)}` : ''}`);
  const base = task.baseTree && !task.cleanedUp ? frozenTree(workspace, task.baseTree) : undefined;
  const included = (await base?.read('.worktreeinclude')) ? ['Commands could read what .worktreeinclude names'] : [];
  return [...new Set([...given, ...included, ...written, ...(await secretsMet(ledger))])]
    .filter((detail) => !task.effects.some((effect) => effect.detail === detail))
    .map((detail) => ({ kind: 'credential', detail }));
}
