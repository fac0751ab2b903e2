import { realpath } from 'node:fs/promises';
import { relative, sep } from 'node:path';
import type { Event, Written } from '../../record/event.ts';
import { applyToCheckout, type Resolution, type Write } from '../../workspace/apply.ts';
import type { RepositoryContext } from '../context.ts';
import type { Deciding } from './decide.ts';

/** Writes to the checkout and records the decision, both or neither. */
export async function writeDecision(
  { workspace, frontEnd }: RepositoryContext,
  { task, ledger }: Deciding,
  { write, resolutions }: { write: Write; resolutions: Resolution[] | undefined },
  event: (written: Written) => Event,
): Promise<void> {
  const buffers = (await frontEnd.unsavedFiles?.()) ?? [];
  const files = await Promise.all(buffers.map((file) => realpath(file).catch(() => file)));
  const unsaved = files.map((file) => relative(workspace.root, file).split(sep).join('/'));
  const record = (written: Written) => ledger.append(event(written));
  await applyToCheckout(workspace, write, { task: task.id, unsaved, resolutions, record });
}
