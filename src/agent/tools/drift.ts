import { judgePath } from '../../policy/judge.ts';
import { displayPath } from '../../record/path.ts';
import { nameSome } from '../../record/text.ts';
import { type Actor, AgentEnded } from '../session.ts';
import type { Workbench } from '../workbench.ts';

const WARNINGS = 2;

/** Looks at the scratch after a command. It warns of changes that the agent may not make, and ends one that keeps making them. */
export function driftWatch(bench: Workbench): (actor: Actor) => Promise<string | undefined> {
  let known = new Set<string>();
  let warnings = 0;
  return async ({ role, session }) => {
    const forbidden = (path: string) => judgePath(session.policy, role, 'write', path).permission === 'deny';
    const drift = (await bench.diff(await bench.current())).flatMap(({ path, oldPath, newMode, hunks }) =>
      [path, ...(oldPath ? [oldPath] : [])]
        .filter(forbidden)
        .map((one) => ({ path: one, state: `${one} ${newMode} ${hunks.map(({ id }) => id).join()}` })),
    );
    const grew = drift.some(({ state }) => !known.has(state));
    known = new Set(drift.map(({ state }) => state));
    if (!drift.length) return undefined;
    const paths = nameSome(
      drift.map(({ path }) => displayPath(path)),
      20,
    );
    if (grew && ++warnings > WARNINGS)
      throw new AgentEnded('drifted', `It kept changing files outside its scope: ${paths}.`);
    return `[These files are changed, and are outside what you may change: ${paths}. Undo each with restore, or escalate. If this goes on you will be stopped.]`;
  };
}
