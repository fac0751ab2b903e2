import * as z from 'zod';
import { permitCheck } from '../../agent/gate.ts';
import type { Actor } from '../../agent/session.ts';
import { defineTool, type Tool, toolFailure } from '../../agent/tool.ts';
import { runDigest } from '../../evidence/digest.ts';
import { type Run, runOn } from '../../evidence/run/run.ts';
import { allowedHosts } from '../../policy/judge.ts';
import { Side } from '../../record/change.ts';
import type { Reader } from './reader.ts';

/** A lens names a configured check, never a command of its own. */
export function checkTools(reader: Reader): Tool[] {
  const { checks, change } = reader.reviewContext;
  if (!checks.length) return [];
  const tool = defineTool({
    name: 'check',
    rule: 'reproduce',
    description: 'Have the harness run one of the listed checks on a fresh copy, if the evidence lacks that run.',
    input: z.object({ id: z.string(), side: Side.default('result') }),
    summary: ({ id, side }) => `${id} on the ${side}`,
    async run({ id, side }, actor) {
      const check = checks.find((one) => one.id === id);
      if (!check) throw toolFailure(`There is no such check. Use one of: ${checks.map((one) => one.id).join(', ')}.`);
      const request = { tree: change.trees[side].id, where: `on the ${side}`, asResult: side === 'result' };
      await permitCheck(actor, check);
      const hosts = allowedHosts(actor.session.policy, actor.role);
      const run = await asHarness(actor, async () =>
        runOn(check, request, { ...(await reader.reviewContext.harness()), hosts }),
      );
      return showRun(run, reader);
    },
  });
  return [tool];
}

/** It counts as one of the budget's commands. Like any check, it takes none of the agents' minutes. */
export function asHarness<T>({ role, session: { meter } }: Actor, work: () => Promise<T>): Promise<T> {
  meter.count(role, 'commands');
  return meter.untimed(work);
}

/** Lets the reader read and cite stored evidence. */
export async function admit(id: string, { reviewContext, evidence }: Reader): Promise<void> {
  evidence.push((await reviewContext.session.ledger.task()).evidence.find((one) => one.id === id)!);
}

/** Lets the reader cite the run's log, and says how the run went. */
export async function showRun(run: Run, reader: Reader): Promise<string> {
  await admit(run.evidence, reader);
  reader.opened.add(`evidence ${run.evidence}`);
  return `Evidence ${run.evidence}: ${runDigest(run)}`;
}
