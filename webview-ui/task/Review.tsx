import { useLayoutEffect, useRef } from 'react';
import type { Cue } from '../../src/task/panel/messages.ts';
import type { TabName, TaskSummary } from '../../src/task/panel/replies.ts';
import { isRunning } from '../../src/record/task.ts';
import { count } from '../../src/record/text.ts';
import { Plan } from '../audit/Plan.tsx';
import { Yield } from '../audit/Yield.tsx';
import { type Tab, Tabs } from '../controls/Tabs.tsx';
import { Dialogs } from '../decide/Dialogs.tsx';
import { Findings } from '../findings/Findings.tsx';
import { Revision } from '../host.ts';
import { keep, restoreDrafts, useKept } from '../kept.ts';
import { Activity } from '../tabs/Activity.tsx';
import { Changes } from '../tabs/Changes.tsx';
import { Checks } from '../tabs/Checks.tsx';
import { Inspection } from '../tabs/Inspection.tsx';
import { ActionBar } from './ActionBar.tsx';
import { Header } from './Header.tsx';
import { Notices } from './Notices.tsx';
import { MadeElsewhere, Outcome } from './Outcome.tsx';
import { Progress } from './Progress.tsx';
import { QuestionCard } from './QuestionCard.tsx';
import { ShownTask } from './shown-task.ts';
import { Conversation } from '../conversation/Conversation.tsx';
import { addToMessage, MessageBox } from '../conversation/MessageBox.tsx';

export function Review({ task, cue }: { task: TaskSummary; cue?: Cue }) {
  useCue(task, cue);
  // A question, the end of a round and a decision all show at the top, however far down the person is.
  const news = task.questions[0]?.id ?? (isRunning(task) ? undefined : `${task.round} ${task.state}`);
  const main = useRef<HTMLElement>(null);
  useLayoutEffect(() => {
    if (news) main.current?.scrollTo({ top: 0 });
  }, [news]);
  const { totals, audit } = task;
  const open = task.groups.find(({ name }) => name === 'open')?.total ?? 0;
  const all: (Tab<TabName> | false | null)[] = [
    !audit && { name: 'Conversation', body: <Conversation /> },
    audit?.plan ? { name: 'Plan', body: <Plan /> } : null,
    { name: 'Findings', count: open, body: <Findings /> },
    !audit && { name: 'Changes', count: totals.files, body: <Changes /> },
    !audit && {
      name: 'Checks',
      flag: totals.failedChecks > 0 && { tone: 'bad', label: `${totals.failedChecks} failed` },
      body: <Checks />,
    },
    {
      name: 'Inspection',
      flag: totals.gaps > 0 && { tone: 'warning', label: count(totals.gaps, 'gap') },
      body: <Inspection />,
    },
    audit && audit.work.total > 0 && { name: 'Lanes', body: <Yield /> },
    { name: 'Activity', body: <Activity /> },
  ];
  const tabs = all.flatMap((tab) => tab || []);
  // Until the person picks a tab, the panel follows the task to whatever it has to show.
  const wanted = [
    useKept('tab'),
    audit?.plan?.open && 'Plan',
    isRunning(task) && task.kind === 'fix' && 'Conversation',
    open > 0 && 'Findings',
    totals.files > 0 && (audit ? 'Inspection' : 'Changes'),
    'Conversation',
  ];
  const current = wanted.flatMap((name) => tabs.filter((tab) => tab.name === name))[0]?.name ?? 'Activity';
  return (
    <ShownTask value={task}>
      <Revision value={`${task.events} ${task.state}`}>
        <main ref={main} tabIndex={-1}>
          <Header />
          <div className="banners" tabIndex={-1}>
            <div className="stack tight" aria-live="polite">
              {!task.readOnly &&
                task.questions.map((question) => <QuestionCard key={question.id} question={question} />)}
            </div>
            {isRunning(task) ? <Progress /> : <Outcome />}
            <MadeElsewhere />
            <Notices />
          </div>
          <Tabs tabs={tabs} current={current} onSelect={(tab) => keep({ tab, log: undefined })} />
        </main>
        <footer aria-label="Decision" tabIndex={-1}>
          <MessageBox />
          <ActionBar />
        </footer>
        <Dialogs />
      </Revision>
    </ShownTask>
  );
}

function useCue({ address, round, resultTree: tree }: TaskSummary, cue: Cue | undefined): void {
  const followed = useKept('cue');
  const known = useKept('address');
  useLayoutEffect(() => {
    if (!known) {
      keep({ address });
      void restoreDrafts();
    }
    if (!cue || cue.id === followed) return;
    const { id, finding, log, checklist, mention } = cue;
    if (mention) addToMessage(mention);
    keep({
      cue: id,
      ...(finding && { tab: 'Findings', selection: { id: finding, round, madeIn: round } }),
      ...(log && { tab: 'Checks', log }),
      ...(checklist && { dialog: { name: checklist === 'branch' ? 'branch' : 'accept', tree } }),
    });
  });
}
