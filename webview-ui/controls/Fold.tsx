import { type ReactNode, useState } from 'react';
import { Icon } from './Icon.tsx';

export function FoldButton(props: { open: boolean; onToggle: () => void; label?: string; children?: ReactNode }) {
  const { open, onToggle, label, children } = props;
  return (
    <button type="button" className="fold" aria-expanded={open} aria-label={label} onClick={onToggle}>
      <Icon name={open ? 'chevron-down' : 'chevron-right'} />
      {children}
    </button>
  );
}

/** Unlike `details`, it draws nothing of its content, and so asks for none, until it is open. */
export function Fold({ title, open = false, children }: { title: ReactNode; open?: boolean; children: ReactNode }) {
  const [chosen, choose] = useState<boolean>();
  const unfolded = chosen ?? open;
  return (
    <div className="stack tight">
      <FoldButton open={unfolded} onToggle={() => choose(!unfolded)}>
        {title}
      </FoldButton>
      {unfolded && children}
    </div>
  );
}
