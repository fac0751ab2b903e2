import * as z from 'zod';
import { groupBy } from '../../base/group-by.ts';
import { folderOf } from '../../ecosystems/command.ts';
import { narrow } from '../../ecosystems/narrow.ts';
import { injectReporters } from '../../ecosystems/reports/inject-reporters.ts';
import { checkOfTest, testChecksAmong } from '../../ecosystems/test-checks.ts';
import { judgeCommand } from '../../policy/command.ts';
import { allowedHosts } from '../../policy/judge.ts';
import type { Check } from '../../record/check.ts';
import type { RepoPath } from '../../record/path.ts';
import { containsMask, splitLines } from '../../record/text.ts';
import { runCommand } from '../command.ts';
import { deny, permit } from '../gate.ts';
import type { Actor } from '../session.ts';
import { defineTool, type Tool, toolFailure } from '../tool.ts';
import type { Workbench } from '../workbench.ts';
import { driftWatch } from './drift.ts';
import { tail } from './excerpt.ts';
import { repoPathOf } from './repo-path.ts';

const DEFAULT_SECONDS = 120;
const MOST_SECONDS = 900;
const MOST_REFUSALS = 10;
/** Output that is no longer than this is as good as its digest. */
const SHORT_LINES = 30;

interface Command {
  command: string;
  seconds: number;
  /** For the `test` tool: the check that it stands for, and the variables that narrow it. */
  test?: { check: Check; env: Record<string, string> };
}

type Run = (command: Command, actor: Actor) => Promise<{ text: string; hasPassed: boolean }>;

/** `shell`, and `test` where a check runs tests. Both run in the scratch, with none of a check's variables or services. */
export async function commandTools(workbench: Workbench): Promise<Tool[]> {
  const run = commandRunner(workbench);
  const shell = defineTool({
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
      if (containsMask(command))
        throw await deny(actor, command, 'the command holds the mask of a secret, which is not the real value');
      const { text, hasPassed } = await run({ command, seconds: Math.min(timeout, MOST_SECONDS) }, actor);
      if (!hasPassed) throw toolFailure(text);
      return text;
    },
  });
  const testing = await testChecksAmong(workbench.checks, workbench.base);
  return testing.length > 0 ? [shell, testTool(workbench, testing, run)] : [shell];
}

function testTool(workbench: Workbench, testing: Check[], run: Run): Tool {
  return defineTool({
    name: 'test',
    rule: 'shell',
    description: "Run the project's tests on your files as they are now, and get a count and the failures.",
    input: z.object({ files: z.array(z.string()).default([]).describe('Test files. Default: all the tests.') }),
    summary: ({ files }) => files.join(' '),
    async run({ files }, actor) {
      const tree = await workbench.current();
      const owners = new Map<RepoPath, Check>();
      for (const path of files.map(repoPathOf)) {
        const check = await checkOfTest(path, testing, tree);
        if (!check) throw toolFailure(`${path} is no test file of a check. Name the test that uses it, or none.`);
        owners.set(path, check);
      }
      const due = files.length > 0 ? groupBy([...owners.keys()], (path) => owners.get(path)!) : undefined;
      const runs = [];
      for (const check of due?.keys() ?? testing) {
        const { command = check.run, env = {} } =
          (due && (await narrow(check, tree, { files: due.get(check)! }))) ?? {};
        const seconds = Math.min(check.timeout ?? MOST_SECONDS, MOST_SECONDS);
        const { text, hasPassed } = await run({ command, seconds, test: { check, env } }, actor);
        runs.push({ text: `$ ${command}\n${text}`, hasPassed });
      }
      const text = runs.map((one) => one.text).join('\n\n');
      if (runs.some(({ hasPassed }) => !hasPassed)) throw toolFailure(text);
      return text;
    },
  });
}

function commandRunner(workbench: Workbench): Run {
  const { sandbox, checks } = workbench;
  const watchDrift = driftWatch(workbench);
  return async ({ command, seconds, test }, actor) => {
    const { role, session } = actor;
    const { policy, meter, ledger } = session;
    const judged = test?.check.run ?? command;
    await permit(actor, judged, judgeCommand({ ...policy, checks }, role, judged, sandbox.status));
    meter.count(role, 'commands');
    const drift = await watchDrift(actor, command);
    const reporting = test && (await injectReporters(workbench.place, test.env));
    const cwd = test ? folderOf(test.check) : '';
    const { log, exitCode, timedOut, refusals } = await runCommand(
      actor,
      { sandbox, place: reporting?.place ?? workbench.place },
      { command, cwd, env: reporting?.env, timeoutMs: seconds * 1000, hosts: allowedHosts(policy, role) },
    );
    const output = await tail(ledger.blobs.lines(log));
    // Whoever pipes a command has chosen what to see of it.
    const isDigested = test !== undefined || (splitLines(output).length > SHORT_LINES && !command.includes('|'));
    const digest = isDigested
      ? await workbench.digest({ log, cwd, reports: (await reporting?.reports()) ?? [] })
      : undefined;
    const ending = digest && exitCode !== 0 && !digest.hasFailures ? splitLines(output).slice(-SHORT_LINES) : [];
    const text = [
      digest?.text ?? output,
      ...ending,
      timedOut ? `[Ended after ${seconds} seconds.]` : `[Exit status ${exitCode}.]`,
      digest && !test && '[For its own output, pipe it through tail or grep.]',
      ...refusals.slice(0, MOST_REFUSALS).map((refusal) => `[${refusal}]`),
      await drift(),
    ];
    return { text: text.filter(Boolean).join('\n'), hasPassed: exitCode === 0 };
  };
}
