import { useState } from 'react';
import { isRunning } from '../../src/record/task.ts';
import { Button } from '../controls/Button.tsx';
import { Empty, Pending } from '../controls/Empty.tsx';
import { arrowKeys } from '../controls/focus.ts';
import { Paged } from '../controls/Paged.tsx';
import { EvidenceCard } from '../evidence/EvidenceCard.tsx';
import { Resolutions } from '../findings/Resolutions.tsx';
import { useLive } from '../host.ts';
import { useChoice } from '../task/choice.ts';
import { Claim } from '../task/Claim.tsx';
import { useTask } from '../task/shown-task.ts';
import { ChangedFile } from './ChangedFile.tsx';
import { Untested } from './Untested.tsx';
import { firstToRead } from '../code/unfolded.ts';
import { LiveChanges } from '../conversation/LiveChanges.tsx';

export function Changes() {
  const task = useTask();
  const { resultTree: tree, comparedWith } = task;
  const [sinceChosen, setSince] = useState(false);
  const since = sinceChosen && comparedWith !== null;
  const choice = useChoice();
  const cards = useLive({ type: 'dependencies' }).value ?? [];
  if (!tree && task.liveTree && isRunning(task))
    return (
      <div className="page">
        <LiveChanges />
      </div>
    );
  if (!tree || !task.totals.files) {
    return (
      <Empty icon="diff" title={isRunning(task) ? 'No change yet' : 'No change'}>
        {isRunning(task) && 'It shows here as it is made.'}
      </Empty>
    );
  }
  return (
    <div className="page" onKeyDown={arrowKeys('input[type=checkbox]', 'column')}>
      {comparedWith !== null && (
        <div className="switch" role="group" aria-label="What to compare">
          <Button aria-pressed={!since} onClick={() => setSince(false)}>
            All Changes
          </Button>
          <Button aria-pressed={since} onClick={() => setSince(true)}>
            Since Round {comparedWith}
          </Button>
        </div>
      )}
      {since ? <Resolutions /> : <Claim claim={task.claim} />}
      {!since && <Untested />}
      {choice && !since && (
        <p className="muted">Untick files or hunks to leave them out. The checks run again on the rest.</p>
      )}
      <Files key={`${tree} ${since}`} tree={tree} since={since} />
      {!since && cards.map((card) => <EvidenceCard key={card.id} evidence={card} />)}
    </div>
  );
}

function Files(props: { tree: string; since: boolean }) {
  const { totals } = useTask();
  const total = props.since ? totals.filesSince : totals.files;
  if (!total) return <p className="muted">No file differs between the two rounds.</p>;
  return <Paged total={total}>{(page) => <Page page={page} {...props} />}</Paged>;
}

function Page({ page, tree, since }: { page: number; tree: string; since: boolean }) {
  const { value: files, error } = useLive({ type: 'files', page, since });
  if (!files) return <Pending error={error} />;
  const unfolded = page ? [] : firstToRead(files);
  return files.map((file) => (
    <ChangedFile key={file.path} {...{ file, tree, since }} folded={!unfolded.includes(file)} />
  ));
}
