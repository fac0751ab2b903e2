/** The commands of connected agents, and about them. */
import * as z from 'zod';
import { readPage } from '../evidence/cite/pages.ts';
import { Failure } from '../record/failure.ts';
import { Conversation } from '../record/turn.ts';
import { storedEvidence } from '../supervisor/tasks/reading.ts';
import { endTurns, finishTurn, unfinishedTurns } from '../supervisor/turns/finish.ts';
import { lastFired } from '../supervisor/turns/hooks.ts';
import { isOpenToAgent, viewForAgent } from '../task/views/for-agent.ts';
import { command } from './command.ts';
import { id, text } from './inputs.ts';

export const TURNS = {
  /** The rest of a hook, once `hooks.ts` has seen a change. */
  finishTurn: command('anyone', Conversation.shape, (repo, which) => finishTurn(repo, which)),
  unfinishedTurns: command('reading', {}, unfinishedTurns),
  endTurns: command('person', {}, endTurns),
  lastFired: command('reading', {}, async ({ workspace }) => lastFired(workspace)),
  showToAgent: command('reading', { id }, async ({ tasks }, input) => viewForAgent(await tasks.get(input.id))),
  evidenceForAgent: command(
    'reading',
    { id, evidence: text, firstLine: z.number().optional(), count: z.number() },
    async (repo, input) => {
      const [blobs, evidence] = await storedEvidence(repo, input.id, input.evidence);
      if (!isOpenToAgent(await repo.tasks.get(input.id), evidence))
        throw new Failure('refused', 'hidden-path', `Evidence ${evidence.id} is kept from agents.`);
      return { title: evidence.title, ...(await readPage(blobs, evidence, input)) };
    },
  ),
};
