import { useLayoutEffect } from 'react';
import type { Cue } from '../../src/task/panel/messages.ts';
import type { LeadTab } from '../../src/task/panel/replies.ts';
import { type Tab, Tabs } from '../controls/Tabs.tsx';
import { literal } from '../format.ts';
import { Revision } from '../host.ts';
import { keep, useKept } from '../kept.ts';
import { LensRecords } from './LensRecords.tsx';
import { Permissions } from './Permissions.tsx';
import { Tasks } from './Tasks.tsx';

const TABS: Tab<LeadTab>[] = [
  { name: 'Tasks', body: <Tasks /> },
  { name: 'Permissions', body: <Permissions /> },
  { name: 'Lenses', body: <LensRecords /> },
];

/** One repository, as its lead asks about it. */
export function Lead({ root, revision, cue }: { root: string; revision: number; cue?: Cue }) {
  const followed = useKept('cue');
  const kept = useKept('leadTab');
  const tab = (cue?.id === followed ? kept : cue?.tab) ?? kept ?? 'Tasks';
  useLayoutEffect(() => keep({ root, cue: cue?.id, leadTab: tab }), [root, cue?.id, tab]);
  return (
    <Revision value={revision}>
      <main tabIndex={-1}>
        <header>
          <h1>Oversight of {literal(root.split(/[\\/]/).at(-1)!)}</h1>
          <p className="muted">What agents have done here, what they may do, and how far each lens has earned trust.</p>
        </header>
        <Tabs tabs={TABS} current={tab} onSelect={(leadTab) => keep({ leadTab })} />
      </main>
    </Revision>
  );
}
