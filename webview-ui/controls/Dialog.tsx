import { type ReactNode, useLayoutEffect, useRef } from 'react';
import { Button } from './Button.tsx';

interface DialogProps {
  title: string;
  onClose: () => void;
  /** Stays in view below the body, however long that is. */
  field?: ReactNode;
  confirm: ReactNode;
  children: ReactNode;
}

/** The focus starts at its first text field or, if it has none, at its confirming button. */
export function Dialog({ title, onClose, field, confirm, children }: DialogProps) {
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const element = dialog.current!;
    element.showModal();
    element.querySelector<HTMLElement>('textarea, .primary')?.focus();
    // Closing it, and not just removing it, gives the focus back to what opened it.
    return () => element.close();
  }, []);
  return (
    <dialog ref={dialog} aria-labelledby="dialog-title" aria-describedby="dialog-body" onClose={onClose}>
      <h2 id="dialog-title">{title}</h2>
      <div id="dialog-body" tabIndex={0}>
        {children}
      </div>
      {field}
      <div className="row dialog-buttons">
        <Button onClick={onClose}>Cancel</Button>
        {confirm}
      </div>
    </dialog>
  );
}
