import { useState } from 'react';
import type { FileRow } from '../../src/task/panel/replies.ts';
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

/** Files are unfolded from the top until their changed lines add up to this. */
const UNFOLDED_LINES = 600;
const UNFOLDED_FILES = 12;

export function Changes() {
  const task = useTask();
  const { resultTree: tree, comparedWith } = task;
  const [sinceChosen, setSince] = useState(false);
  const since = sinceChosen && comparedWith !== null;
  const choice = useChoice();
  const cards = useLive({ type: 'dependencies' }).value ?? [];
  if (!tree || !task.totals.files) {
    return (
      <Empty icon="diff" title={isRunning(task) ? 'No change yet' : 'No change'}>
        {isRunning(task) && 'It shows here once the work is frozen.'}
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
      {since ? <Resolutions /> : <Claim />}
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

function firstToRead(files: FileRow[]): FileRow[] {
  let room = UNFOLDED_LINES;
  const fits = ({ additions, deletions }: FileRow) =>
    additions + deletions <= room && (room -= additions + deletions) >= 0;
  return files.filter(fits).slice(0, UNFOLDED_FILES);
}
