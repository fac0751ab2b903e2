import type { ReactNode } from 'react';
import type { Tone } from '../../src/task/views/task.ts';
import { Refusal } from './Button.tsx';
import { Icon } from './Icon.tsx';

interface EmptyProps {
  icon: string;
  tone?: Tone;
  title: string;
  level?: 1 | 2;
  action?: ReactNode;
  children?: ReactNode;
}

export function Empty({ icon, tone, title, level = 2, action, children }: EmptyProps) {
  const Heading = `h${level}` as const;
  return (
    <div className="empty">
      <Icon name={icon} tone={tone} />
      <Heading>{title}</Heading>
      {children && <p className="prose">{children}</p>}
      {action}
    </div>
  );
}

/** Stands in for a reply that has not come, or says why it will not. A quick one shows no spinner. */
export function Pending({ error }: { error: string | undefined }) {
  return (
    <div className="pending" aria-busy={!error}>
      {error ? (
        <Refusal message={error} />
      ) : (
        <p className="muted late">
          <Icon name="loading~spin" /> Reading…
        </p>
      )}
    </div>
  );
}
