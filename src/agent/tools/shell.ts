import * as z from 'zod';
import { judgeCommand } from '../../policy/command.ts';
import { allowedHosts } from '../../policy/judge.ts';
import { containsMask } from '../../record/text.ts';
import { runCommand } from '../command.ts';
import { deny, permit } from '../gate.ts';
import { defineTool, type Tool, toolFailure } from '../tool.ts';
import type { Workbench } from '../workbench.ts';
import { driftWatch } from './drift.ts';
import { tail } from './excerpt.ts';

const DEFAULT_SECONDS = 120;
const MOST_SECONDS = 900;
const MOST_REFUSALS = 10;

export function shellTool(workbench: Workbench): Tool {
  const { sandbox, checks } = workbench;
  const watchDrift = driftWatch(workbench);
  return defineTool({
    name: 'shell',
    description:
      'Run a bash command at the repository root, and get the end of its output. It has no stdin, and what it starts ends with it.',
    input: z.object({
      command: z.string().min(1),
      timeout: z
        .number()
        .positive()
        .optional()
        .describe(`Seconds. Default ${DEFAULT_SECONDS}, at most ${MOST_SECONDS}.`),
    }),
    summary: ({ command }) => command,
    async run({ command, timeout = DEFAULT_SECONDS }, actor) {
      const { role, session } = actor;
      const { policy, meter, ledger } = session;
      if (containsMask(command))
        throw await deny(actor, command, 'the command holds the mask of a secret, which is not the real value');
      await permit(actor, command, judgeCommand({ ...policy, checks }, role, command, sandbox.status));
      meter.count(role, 'commands');
      const seconds = Math.min(timeout, MOST_SECONDS);
      const drift = await watchDrift(actor, command);
      const result = await runCommand(actor, workbench, {
        command,
        timeoutMs: seconds * 1000,
        hosts: allowedHosts(policy, role),
      });
      const text = [
        await tail(ledger.blobs.lines(result.log)),
        result.timedOut ? `[Ended after ${seconds} seconds.]` : `[Exit status ${result.exitCode}.]`,
        ...result.refusals.slice(0, MOST_REFUSALS).map((refusal) => `[${refusal}]`),
        await drift(),
      ]
        .filter(Boolean)
        .join('\n');
      if (result.exitCode !== 0) throw toolFailure(text);
      return text;
    },
  });
}
