import { useEffect, useRef, useState } from 'react';
import { IconButton } from './Button.tsx';
import { arrowKeys } from './focus.ts';

export function Menu({ label, items }: { label: string; items: { label: string; choose: () => void }[] }) {
  const [open, setOpen] = useState(false);
  const box = useRef<HTMLDivElement>(null);
  useEffect(() => box.current?.querySelector<HTMLElement>('[role=menuitem]')?.focus(), [open]);
  const close = () => {
    box.current?.querySelector('button')?.focus();
    setOpen(false);
  };
  return (
    <div
      className="menu"
      ref={box}
      onBlur={({ relatedTarget }) => box.current?.contains(relatedTarget) || setOpen(false)}
      onKeyDown={({ key }) => key === 'Escape' && close()}
    >
      <IconButton
        label={label}
        icon="ellipsis"
        aria-haspopup="menu"
        aria-expanded={open}
        onClick={() => setOpen(!open)}
      />
      {open && (
        <div role="menu" aria-label={label} onKeyDown={arrowKeys('[role=menuitem]', 'column')}>
          {items.map(({ label: name, choose }) => (
            <button
              key={name}
              type="button"
              role="menuitem"
              tabIndex={-1}
              onClick={() => {
                close();
                choose();
              }}
            >
              {name}
            </button>
          ))}
        </div>
      )}
    </div>
  );
}
