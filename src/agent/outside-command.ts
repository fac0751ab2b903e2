import { allowedHosts } from '../policy/judge.ts';
import type { AgentCommand } from '../record/brief.ts';
import { Failure } from '../record/failure.ts';
import type { AgentEnd } from './agent-end.ts';
import { runCommand } from './command.ts';
import { runAs } from './lifetime.ts';
import { noteEffect, type Session } from './session.ts';
import { tail } from './tools/excerpt.ts';
import { recordClaim } from './tools/finish.ts';
import type { Workbench } from './workbench.ts';

const CLAIM_LENGTH = 2000;

/** The values of the variables that the person opens to an outside agent. */
export function openedVariables({ env }: AgentCommand): Record<string, string> {
  return Object.fromEntries(
    env.map((name) => {
      const value = process.env[name];
      if (value === undefined)
        throw new Failure(
          'usage',
          'no-variable',
          `The variable ${name} is not set. Set it, or do not open it to the agent.`,
        );
      return [name, value];
    }),
  );
}

/** Runs a command that the person typed as the implementer. What it prints is its claim. */
export function runOutsideCommand(
  agent: AgentCommand,
  goal: string,
  workbench: Workbench,
  session: Session,
): Promise<AgentEnd> {
  const role = 'implementer';
  const hosts = [...allowedHosts(session.policy, role), ...agent.hosts];
  return runAs(
    { id: role, role, model: null, promptVersion: null, tools: {}, hosts, env: agent.env },
    session,
    async (actor) => {
      const { ledger } = session;
      for (const name of agent.env) {
        await noteEffect(session, { kind: 'credential', detail: `${name} was opened to the agent command` });
      }
      const env = { ...openedVariables(agent), COUNTERSIGN_GOAL: goal };
      const { exitCode, log } = await runCommand(actor, workbench, {
        command: agent.command,
        env,
        hosts,
        timeoutMs: Infinity,
      });
      const output = (await tail(ledger.blobs.lines(log))).trim().slice(-CLAIM_LENGTH);
      if (output) await recordClaim(session, { summary: output, unverified: [], dependencies: [] });
      if (exitCode === 0) return { exit: 'finished', message: 'It finished.' };
      const lastWords = output ? `: ${output.split('\n').at(-1)}` : '';
      return {
        exit: 'failed',
        message: `The agent command ended with status ${exitCode}${lastWords}`.replace(/\.?$/, '.'),
      };
    },
  );
}
