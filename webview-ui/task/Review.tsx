import { useLayoutEffect } from 'react';
import type { Cue } from '../../src/record/panel-messages.ts';
import type { TabName, TaskSummary } from '../../src/record/panel-replies.ts';
import { isRunning } from '../../src/record/task.ts';
import { count } from '../../src/record/text.ts';
import { type Tab, Tabs } from '../controls/Tabs.tsx';
import { Dialogs } from '../decide/Dialogs.tsx';
import { Findings } from '../findings/Findings.tsx';
import { Revision } from '../host.ts';
import { keep, useKept } from '../kept.ts';
import { Activity } from '../tabs/Activity.tsx';
import { Changes } from '../tabs/Changes.tsx';
import { Checks } from '../tabs/Checks.tsx';
import { Coverage } from '../tabs/Coverage.tsx';
import { ActionBar } from './ActionBar.tsx';
import { Header } from './Header.tsx';
import { Notices } from './Notices.tsx';
import { Outcome } from './Outcome.tsx';
import { Progress } from './Progress.tsx';
import { QuestionCard } from './QuestionCard.tsx';
import { ShownTask } from './shown-task.ts';

export function Review({ task, cue }: { task: TaskSummary; cue?: Cue }) {
  useCue(task, cue);
  const { totals } = task;
  const open = task.groups.find(({ name }) => name === 'open')?.total ?? 0;
  const tabs: Tab<TabName>[] = [
    { name: 'Findings', count: open, body: <Findings /> },
    { name: 'Changes', count: totals.files, body: <Changes /> },
    {
      name: 'Checks',
      flag: totals.failedChecks > 0 && { tone: 'bad', label: `${totals.failedChecks} failed` },
      body: <Checks />,
    },
    {
      name: 'Coverage',
      flag: totals.gaps > 0 && { tone: 'warning', label: count(totals.gaps, 'gap') },
      body: <Coverage />,
    },
    { name: 'Activity', body: <Activity /> },
  ];
  // Until the person picks a tab, the panel follows the task to whatever it has to show.
  const current = useKept('tab') ?? (open ? 'Findings' : totals.files ? 'Changes' : 'Activity');
  return (
    <ShownTask value={task}>
      <Revision value={`${task.events} ${task.state}`}>
        <main tabIndex={-1}>
          <Header />
          <div className="banners" tabIndex={-1}>
            <div className="stack tight" aria-live="polite">
              {!task.readOnly &&
                task.questions.map((question) => <QuestionCard key={question.id} question={question} />)}
            </div>
            {isRunning(task) ? <Progress /> : <Outcome />}
            <Notices />
          </div>
          <Tabs tabs={tabs} current={current} onSelect={(tab) => keep({ tab })} />
        </main>
        <ActionBar />
        <Dialogs />
      </Revision>
    </ShownTask>
  );
}

function useCue({ address, round, resultTree: tree }: TaskSummary, cue: Cue | undefined): void {
  const followed = useKept('cue');
  const known = useKept('address');
  useLayoutEffect(() => {
    if (!known) keep({ address });
    if (!cue || cue.id === followed) return;
    const { id, finding, checklist } = cue;
    keep({
      cue: id,
      ...(finding && { tab: 'Findings', selection: { id: finding, round, madeIn: round } }),
      ...(checklist && { dialog: { name: checklist === 'branch' ? 'branch' : 'accept', tree } }),
    });
  });
}
