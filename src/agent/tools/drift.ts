import { judgePath } from '../../policy/judge.ts';
import { groupsOf } from '../../policy/layers.ts';
import { partsOf } from '../../policy/shell/parts.ts';
import { displayPath, type RepoPath } from '../../record/path.ts';
import { nameSome } from '../../record/text.ts';
import { AgentEnded } from '../agent-end.ts';
import { deny, refusalOf } from '../gate.ts';
import type { Actor } from '../session.ts';
import type { Workbench } from '../workbench.ts';

const WARNINGS = 2;

/** Each changed path, with a text that changes when its content does. */
async function changesIn(workbench: Workbench): Promise<Map<RepoPath, string>> {
  const diffs = await workbench.diff(await workbench.current());
  return new Map(
    diffs.flatMap(({ path, oldPath, newMode, hunks }) =>
      [path, ...(oldPath ? [oldPath] : [])].map((one) => [one, `${newMode} ${hunks.map(({ id }) => id).join()}`]),
    ),
  );
}

/**
 * Watches what commands do to the scratch. Call it before a command, and what it returns after. It warns of changes
 * that the agent may not make, and ends one that keeps making them. No rule can see beforehand which files a program
 * will write, so a path that needs approval is asked about afterwards.
 */
export function driftWatch(workbench: Workbench) {
  const unapproved = new Map<RepoPath, string>();
  let known = new Map<RepoPath, string>();
  let warnings = 0;

  return async (actor: Actor, command: string): Promise<() => Promise<string | undefined>> => {
    const { role, session } = actor;
    const judge = (path: RepoPath) => judgePath(session.policy, role, 'write', path);
    const asks = session.policy.layers.some((layer) => groupsOf(layer, role, 'paths').some(({ rules }) => rules.ask));
    const before = asks ? await changesIn(workbench) : undefined;

    async function askAbout(path: RepoPath, state: string): Promise<void> {
      const detail = `This command has changed it in the scratch:\n${command}`;
      const refusal = await refusalOf(actor, `write ${path}`, judge(path), { detail });
      if (refusal === undefined) return;
      unapproved.set(path, state);
      await deny(actor, `write ${path}`, refusal);
    }

    return async () => {
      const changes = await changesIn(workbench);
      // A redirection was approved with its command.
      const redirected = partsOf(command).map((part) => part.kind === 'write' && part.path);
      for (const [path, state] of changes) {
        const isNew = before && before.get(path) !== state && !redirected.includes(path);
        if (isNew && judge(path).permission === 'ask') await askAbout(path, state);
      }
      const drift = [...changes].filter(
        ([path, state]) => judge(path).permission === 'deny' || unapproved.get(path) === state,
      );
      const grew = drift.some(([path, state]) => known.get(path) !== state);
      known = new Map(drift);
      if (!drift.length) return undefined;
      const paths = nameSome([...known.keys()].map(displayPath), 20);
      if (grew && ++warnings > WARNINGS)
        throw new AgentEnded('drifted', `It kept changing files outside its scope: ${paths}.`);
      return `[These files are changed, and are outside what you may change: ${paths}. Undo each with restore, or escalate. If this goes on you will be stopped.]`;
    };
  };
}
