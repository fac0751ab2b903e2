import { useSyncExternalStore } from 'react';
import type { OverviewFilter } from '../src/record/overview.ts';
import type { TaskAddress } from '../src/task/panel/actions.ts';
import type { LeadTab, PanelReplies, TabName } from '../src/task/panel/replies.ts';
import { call, send, vscode } from './host.ts';

/** What VS Code keeps for the page while it is hidden, and across a reload. */
interface Kept {
  /** What the page is about, from which the extension restores it. */
  address?: TaskAddress;
  root?: string;
  /** The last cue that was followed. */
  cue?: string;
  tab?: TabName;
  /** The log that a mark in the editor has led to. */
  log?: string;
  leadTab?: LeadTab;
  filter?: OverviewFilter;
  /** `madeIn` is the task's round at the time: a choice does not outlast it. */
  selection?: { id: string; round: number; madeIn: number };
  dialog?: { name: 'accept' | 'branch' | 'send-back'; tree: string | null };
  /** Words that are typed and not yet sent. */
  drafts?: Record<string, string>;
}

let kept = (vscode.getState() ?? {}) as Kept;
const watchers = new Set<() => void>();

export function keep(more: Kept): void {
  kept = { ...kept, ...more };
  vscode.setState(kept);
  for (const watcher of watchers) watcher();
}

function watch(watcher: () => void): () => void {
  watchers.add(watcher);
  return () => watchers.delete(watcher);
}

export function useKept<Key extends keyof Kept>(key: Key): Kept[Key] {
  return useSyncExternalStore(watch, () => kept[key]);
}

export const draftOf = (name: string) => kept.drafts?.[name] ?? '';

export function keepDraft(name: string, text: string): void {
  const { [name]: _, ...others } = kept.drafts ?? {};
  const drafts = text ? { ...others, [name]: text } : others;
  keep({ drafts });
  if (kept.address) send({ type: 'keep-drafts', drafts });
}

/** For a new page. Whatever reaches a box before the old words do goes after them. */
export async function restoreDrafts(): Promise<void> {
  const { value = {} } = await call({ type: 'drafts' });
  for (const [name, text] of Object.entries(value as PanelReplies['drafts']))
    keepDraft(name, draftOf(name) ? `${text.trimEnd()} ${draftOf(name)}` : text);
}

export function useDraft(name: string): [string, (text: string) => void] {
  return [useSyncExternalStore(watch, () => draftOf(name)), (text) => keepDraft(name, text)];
}
