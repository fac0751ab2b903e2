import { createHash } from 'node:crypto';
import type { Model } from '../models/model.ts';
import { allowedHosts, judgeTool } from '../policy/judge.ts';
import type { Role } from '../record/agent.ts';
import { shorten } from '../record/text.ts';
import { type AgentEnd, AgentEnded } from './agent-end.ts';
import { type CallOutcome, callTool } from './call-tool.ts';
import { Conversation } from './conversation.ts';
import { runAs } from './lifetime.ts';
import { slipOf } from './no-call.ts';
import type { Actor, Session } from './session.ts';
import { type Tool, toolFailure } from './tool.ts';

const IDENTICAL_FAILURES = 3;

/** Roles differ only in prompt, tools and their share of the budget. */
export interface Agent {
  id: string;
  role: Role;
  model: Model;
  /** Our own text alone. Whatever comes from the repository belongs in `opening`. */
  system: string;
  opening: string;
  tools: Tool[];
  /** The tool that ends its work. */
  closingTool: string;
  /** Refuse the closing tool beside other calls, whose results the model has not seen. */
  closesAlone?: boolean;
  /** What the person has said since it was last called. */
  news?: () => Promise<string | undefined>;
  /** Is asked before each request why the agent should make no more. */
  limit?: () => Promise<string | undefined>;
}

export function runAgent(agent: Agent, session: Session): Promise<AgentEnd> {
  const { id, role, model, system, tools } = agent;
  const profile = {
    id,
    role,
    model: model.id,
    promptVersion: createHash('sha256').update(system).update(JSON.stringify(tools)).digest('hex').slice(0, 12),
    tools: Object.fromEntries(
      tools.map(({ name, rule = name }) => [name, judgeTool(session.policy, role, rule).permission]),
    ),
    hosts: tools.some(({ name }) => name === 'shell') ? allowedHosts(session.policy, role) : [],
    env: [],
  };
  return runAs(profile, session, (actor) => loop(agent, actor));
}

async function loop(agent: Agent, actor: Actor): Promise<AgentEnd> {
  const { ledger, redactor } = actor.session;
  const conversation = new Conversation(actor, { ...agent, opening: await redactor.text(agent.opening) });
  const note = failureCounter();
  let lastTurn = '';
  for (;;) {
    const reached = await agent.limit?.();
    if (reached) return { exit: 'gave-up', message: reached };
    conversation.add(await agent.news?.());
    const { message, stop, refusal } = await conversation.next();
    const said = message.text.trim();
    // Claude writes what it says between calls as thinking.
    const shown = said || message.thought?.trim();
    if (shown)
      await ledger.append({ type: 'agent-said', agent: actor.id, text: shorten(await redactor.text(shown), 4000) });
    if (stop === 'refused') {
      const why = refusal ? ` (${shorten(await redactor.text(refusal), 400)})` : '';
      const other = agent.model.peer ? `, such as ${agent.model.peer}` : '';
      return { exit: 'failed', message: `The model refused to go on${why}. Try another model${other}.` };
    }
    if (stop === 'truncated') {
      note('cut off', 'its reply was cut off');
      conversation.tell('Your last reply was cut off, so none of it ran. Take a smaller step.');
    } else if (!message.calls.length) {
      const names = agent.tools.map(({ name }) => name);
      const { cause, advice } = slipOf(message, names, agent.closingTool);
      note('no call', cause);
      conversation.tell(advice, said ? message : undefined);
    } else {
      const outcomes: CallOutcome[] = [];
      const tools = agent.closesAlone && message.calls.length > 1 ? withoutClosing(agent) : agent.tools;
      let news: string | undefined;
      for (const call of message.calls) {
        const outcome = await callTool(actor, tools, call);
        if (outcome.end?.exit === 'finished') news ??= await agent.news?.();
        if (outcome.end && !(news && outcome.end.exit === 'finished')) return outcome.end;
        note(
          JSON.stringify([call.name, call.input]),
          outcome.failed ? `${call.name} ${outcome.summary} failed` : undefined,
        );
        outcomes.push(outcome);
      }
      conversation.answer(message, outcomes);
      const turn = JSON.stringify(message.calls.map(({ name, input }, index) => [name, input, outcomes[index]?.text]));
      if (turn === lastTurn)
        conversation.remark(
          `You did the same just before, with the same result. Take another step, or call ${agent.closingTool}.`,
        );
      lastTurn = turn;
      conversation.add(news && `${news}\n\nTake that up, then call ${agent.closingTool} again.`);
    }
  }
}

function withoutClosing({ tools, closingTool }: Agent): Tool[] {
  const prepare = () => {
    throw toolFailure(`Read what your other calls gave back, then call ${closingTool} alone.`);
  };
  return tools.map((tool) => (tool.name === closingTool ? { ...tool, prepare } : tool));
}

/** Hears of every step, and ends the agent when the same one fails again and again. */
function failureCounter(): (step: string, failure: string | undefined) => void {
  let last = '';
  let times = 0;
  return (step, failure) => {
    times = failure ? (step === last ? times : 0) + 1 : 0;
    last = step;
    if (times === IDENTICAL_FAILURES) throw new AgentEnded('stuck', `Three times in a row, ${failure}.`);
  };
}
