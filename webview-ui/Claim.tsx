import type { Task } from '../src/record/task.ts';
import { Icon, Sentences } from './controls.tsx';

export function Claim({ claim }: { claim: Task['claim'] }) {
  if (!claim) return null;
  return (
    <Claimed>
      <p className="prose">{claim.summary}</p>
      <Sentences items={claim.unverified.map((text) => `It could not verify: ${text}`)} />
    </Claimed>
  );
}

/** The frame around anything that the implementer says, so that it is never taken for evidence. */
export function Claimed({ children }: { children: React.ReactNode }) {
  return (
    <aside className="claim">
      <p className="muted">
        <Icon name="comment" /> The implementer's claim. It is not evidence, and no reviewer saw it.
      </p>
      {children}
    </aside>
  );
}
