import { useEffect } from 'react';
import { keep, useKept } from '../kept.ts';
import { offers, useTask } from '../task/shown-task.ts';
import { AcceptDialog } from './AcceptDialog.tsx';
import { SendBackDialog } from './SendBackDialog.tsx';

const ACTIONS = { accept: 'accept', branch: 'acceptToBranch', 'send-back': 'sendBack' } as const;

const close = () => keep({ dialog: undefined });

/** A dialog is about one tree. It closes when the task moves on, as it can from another window. */
export function Dialogs() {
  const task = useTask();
  const dialog = useKept('dialog');
  const overtaken = dialog && (dialog.tree !== task.resultTree || !offers(task, ACTIONS[dialog.name]));
  useEffect(() => {
    if (overtaken) close();
  }, [overtaken]);
  if (!dialog?.tree || overtaken) return null;
  if (dialog.name === 'send-back') return <SendBackDialog tree={dialog.tree} onClose={close} />;
  return <AcceptDialog tree={dialog.tree} toBranch={dialog.name === 'branch'} onClose={close} />;
}
