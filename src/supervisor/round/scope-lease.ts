import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Lease, leaseHolder, takeLease } from '../../ledger/lease.ts';
import { withLock } from '../../ledger/lock.ts';
import { matcher } from '../../policy/patterns.ts';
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
  const { desk, brief, base, session } = context;
  const folder = join(desk.workspace.folder, 'scopes');
  const take = () => takeLease(join(folder, session.ledger.id + SUFFIX), JSON.stringify(brief.scope));

  /** The lease, or the id of the task that is in the way. */
  const attempt = () =>
    withLock(join(folder, 'all'), async () => {
      for (const name of (await readdir(folder)).filter((one) => one.endsWith(SUFFIX))) {
        const held = await leaseHolder(join(folder, name));
        if (held === undefined) continue;
        const files = (await base.files()).map(({ path }) => path);
        if (overlap(brief.scope, JSON.parse(held) as string[], files)) return name.slice(0, -SUFFIX.length);
      }
      return take();
    });

  let outcome = await attempt();
  if (typeof outcome !== 'string') return outcome;
  const other = await (await desk.tasks.find(outcome)).task();
  const overlapText = `Task ${other.id} ("${shorten(other.brief.goal, 60)}") is working on files in this task's scope.`;
  if (!(await choosesToWait(context, overlapText))) {
    await notice(session, `${overlapText} Their changes may conflict when you accept them.`);
    return take();
  }
  await session.ledger.append({ type: 'progressed', text: `Waiting for task ${other.id}` });
  while (typeof outcome === 'string') {
    await sleep(POLL_MS, undefined, { signal: session.signal });
    outcome = await attempt();
  }
  return outcome;
}

async function choosesToWait({ desk: { host }, session }: RoundContext, action: string): Promise<boolean> {
  if (host.waitOnOverlap || !host.attended) return host.waitOnOverlap ?? false;
  const rule = 'Each has a scratch of its own, but their changes may conflict when you accept them.';
  const choices = [
    { choice: 'once' as const, label: 'Go on' },
    { choice: 'deny' as const, label: 'Wait for it' },
  ];
  return (await session.ask({ kind: 'overlap', asker: 'harness', action, rule, choices })).choice === 'deny';
}
