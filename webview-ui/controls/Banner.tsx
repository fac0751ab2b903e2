import type { ReactNode } from 'react';
import type { Tone } from '../../src/task/views/task.ts';
import { Icon } from './Icon.tsx';

export function Banner(props: { tone: Tone; icon: string; title: ReactNode; children?: ReactNode }) {
  return (
    <div className={`banner ${props.tone}`}>
      <Icon name={props.icon} tone={props.tone} />
      <div>
        <p className="banner-title">{props.title}</p>
        {props.children}
      </div>
    </div>
  );
}

/** A line that qualifies something, with less weight than a banner. */
export function Remark({
  icon = 'info',
  tone = 'neutral',
  children,
}: {
  icon?: string;
  tone?: Tone;
  children: ReactNode;
}) {
  return (
    <div className="remark">
      <Icon name={icon} tone={tone} />
      <div>{children}</div>
    </div>
  );
}
