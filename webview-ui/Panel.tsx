import type { TaskView } from '../src/record/panel.ts';
import { isRunning } from '../src/record/task.ts';
import { ActionBar } from './ActionBar.tsx';
import { useChoice } from './choice.ts';
import { Empty } from './controls.tsx';
import { Header } from './Header.tsx';
import { useShown } from './host.ts';
import { Notices } from './Notices.tsx';
import { Outcome } from './Outcome.tsx';
import { Overview } from './Overview.tsx';
import { Progress } from './Progress.tsx';
import { QuestionCard } from './QuestionCard.tsx';
import { Tabs } from './tabs/Tabs.tsx';

export function Panel() {
  const shown = useShown();
  if (!shown) return <Empty icon="loading~spin" title="Reading…" />;
  if (shown.type === 'task') return <Review view={shown.view} />;
  if (shown.type === 'overview') return <Overview overview={shown.overview} />;
  return (
    <Empty icon="warning" title="This cannot be shown">
      {shown.message}
    </Empty>
  );
}

function Review({ view }: { view: TaskView }) {
  const { task } = view;
  const choice = useChoice(view);
  return (
    <>
      <main>
        <Header view={view} />
        <div className="banners">
          {!view.readOnly && task.questions.map((question) => <QuestionCard key={question.id} question={question} />)}
          {isRunning(task) ? <Progress task={task} /> : <Outcome view={view} />}
          <Notices view={view} />
        </div>
        <Tabs view={view} choice={choice} />
      </main>
      <ActionBar view={view} choice={choice} />
    </>
  );
}
