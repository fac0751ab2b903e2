import { stripVTControlCharacters } from 'node:util';
import * as z from 'zod';
import { permitCheck } from '../../agent/gate.ts';
import type { Actor } from '../../agent/session.ts';
import { defineTool, type Tool, toolFailure } from '../../agent/tool.ts';
import { tail } from '../../agent/tools/excerpt.ts';
import { countTests } from '../../evidence/observation.ts';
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

/** Lets the reader cite the run's log, and gives the part of it that says how the run went. */
export async function showRun(run: Run, { reviewContext, evidence, opened }: Reader): Promise<string> {
  const { ledger } = reviewContext.session;
  evidence.push((await ledger.task()).evidence.find(({ id }) => id === run.evidence)!);
  opened.add(`evidence ${run.evidence}`);
  const counts = run.tests && countTests(run.tests);
  const tally = counts ? `, ${counts.passed} passed, ${counts.failed} failed` : '';
  const status = run.timedOut ? 'timed out' : `exit status ${run.exitCode}`;
  return `Evidence ${run.evidence}: ${status}${tally}.\n${stripVTControlCharacters(await tail(ledger.blobs.lines(run.log)))}`;
}
