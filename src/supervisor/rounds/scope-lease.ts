import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { once } from 'es-toolkit';
import { type Lease, leaseHolder, takeLease } from '../../ledger/lease.ts';
import { withLock } from '../../ledger/lock.ts';
import { caseMistake, matcher } from '../../policy/patterns.ts';
import type { RepoPath } from '../../record/path.ts';
import { shorten } from '../../record/text.ts';
import { notice, type RoundContext } from './context.ts';

const POLL_MS = 200;
const SUFFIX = '.scope';

/** Whether two scopes share a file that exists, or one that either pattern spells out. An empty scope is everything. */
function overlap(ours: string[], theirs: string[], files: RepoPath[]): boolean {
  if (!ours.length || !theirs.length) return true;
  const spelled = [...ours, ...theirs].map((pattern) => pattern.replace(/^\.?\//, '').replace(/\*+|(?<=\/)$/g, 'x'));
  const [inOurs, inTheirs] = [matcher(ours), matcher(theirs)];
  return [...spelled, ...files].some((path) => inOurs(path) && inTheirs(path));
}

/** Holds the brief's scope while the implementer works. If another task holds part of it, the person chooses. */
export async function leaseScope(context: RoundContext): Promise<Lease> {
  const { repo, brief, base, session } = context;
  const folder = join(repo.workspace.folder, 'scopes');
  const take = () => takeLease(join(folder, session.ledger.id + SUFFIX), 'implementing');
  const files = once(async () => (await base.files()).map(({ path }) => path));
  for (const pattern of brief.scope) {
    const mistake = caseMistake(pattern, await files());
    if (mistake) await notice(session, mistake);
  }

  /** The lease, or the task that is in the way. */
  const attempt = () =>
    withLock(join(folder, 'all'), async () => {
      for (const name of (await readdir(folder)).filter((one) => one.endsWith(SUFFIX))) {
        if ((await leaseHolder(join(folder, name))) === undefined) continue;
        // The ledger has the scope as the person has widened it since.
        const other = await (await repo.tasks.find(name.slice(0, -SUFFIX.length))).task();
        if (overlap(brief.scope, other.brief.scope, await files())) return other;
      }
      return take();
    });

  let outcome = await attempt();
  if ('release' in outcome) return outcome;
  const other = outcome;
  const overlapText = `Task ${other.id} ("${shorten(other.brief.goal, 60)}") is working on files in this task's scope.`;
  if (!(await choosesToWait(context, overlapText))) {
    await notice(session, `${overlapText} Their changes may conflict when you accept them.`);
    return take();
  }
  await session.ledger.append({ type: 'progressed', text: `Waiting for task ${other.id}` });
  while (!('release' in outcome)) {
    await sleep(POLL_MS, undefined, { signal: session.signal });
    outcome = await attempt();
  }
  return outcome;
}

async function choosesToWait({ repo: { frontEnd }, session }: RoundContext, action: string): Promise<boolean> {
  if (frontEnd.waitOnOverlap || !frontEnd.attended) return frontEnd.waitOnOverlap ?? false;
  const rule = 'Each has a scratch of its own, but their changes may conflict when you accept them.';
  const choices = [
    { choice: 'once' as const, label: 'Go on' },
    { choice: 'deny' as const, label: 'Wait for it' },
  ];
  return (await session.ask({ kind: 'overlap', asker: 'harness', action, rule, choices })).choice === 'deny';
}
