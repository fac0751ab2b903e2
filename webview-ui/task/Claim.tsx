import type { ReactNode } from 'react';
import type { Claim as Said } from '../../src/record/agent.ts';
import { Icon } from '../controls/Icon.tsx';
import { Prose, Sentences } from '../controls/Prose.tsx';

export function Claim({ claim }: { claim: Said | null }) {
  if (!claim) return null;
  return (
    <Claimed>
      <Prose text={claim.summary} />
      <Sentences items={claim.unverified.map((text) => `It could not verify: ${text}`)} />
    </Claimed>
  );
}

/** The frame around anything that the implementer says, so that it is never taken for evidence. */
export function Claimed({ children }: { children: ReactNode }) {
  return (
    <div className="claim" role="note" aria-label="The implementer's claim">
      <p className="muted">
        <Icon name="quote" /> <strong>The implementer's claim.</strong> It is not evidence, and no reviewer saw it.
      </p>
      {children}
    </div>
  );
}
