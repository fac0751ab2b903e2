import { useState } from 'react';
import { displayPath } from '../../src/record/path.ts';
import { count } from '../../src/record/text.ts';
import type { PanelReplies } from '../../src/task/panel/replies.ts';
import { capitalise } from '../../src/task/views/text.ts';
import { HunkLines } from '../code/HunkLines.tsx';
import { firstToRead } from '../code/unfolded.ts';
import { Badge } from '../controls/Badge.tsx';
import { Pending } from '../controls/Empty.tsx';
import { FoldButton } from '../controls/Fold.tsx';
import { Paged } from '../controls/Paged.tsx';
import { grouped } from '../format.ts';
import { useQuery } from '../host.ts';
import { useTask } from '../task/shown-task.ts';

type LiveFile = PanelReplies['live-files']['files'][number];

/** The diff of an implementer that is still at work. */
export function LiveChanges() {
  const { liveTree, state } = useTask();
  const isLive = liveTree !== null && ['implementing', 'waiting'].includes(state);
  const { value } = useQuery(isLive ? { type: 'live-files', page: 0 } : undefined, liveTree);
  if (!value?.total) return null;
  const unfolded = firstToRead(value.files);
  return (
    <section className="stack" aria-label="The change so far">
      <div className="row">
        <h2>The change so far</h2>
        <Badge tone="warning">Not yet checked</Badge>
        <span className="muted trailing">
          {count(value.total, 'file')}, +{grouped(value.additions)} −{grouped(value.deletions)}
        </span>
      </div>
      <Paged total={value.total}>
        {(page) =>
          page === 0 ? (
            value.files.map((file) => <File key={file.path} file={file} unfolded={unfolded.includes(file)} />)
          ) : (
            <LaterPage page={page} />
          )
        }
      </Paged>
    </section>
  );
}

function LaterPage({ page }: { page: number }) {
  const { value } = useQuery({ type: 'live-files', page }, useTask().liveTree);
  return value?.files.map((file) => <File key={file.path} file={file} unfolded={false} />);
}

function File({ file, unfolded }: { file: LiveFile; unfolded: boolean }) {
  const { path, status, binary, additions, deletions } = file;
  const [chosen, choose] = useState<boolean>();
  const [open, name] = [chosen ?? unfolded, displayPath(path)];
  return (
    <div className="card" role="group" aria-label={name}>
      <div className="card-head">
        <FoldButton open={open} label={`Changes in ${name}`} onToggle={() => choose(!open)} />
        <div className="row">
          {name}
          {status !== 'modified' && <Badge>{capitalise(status)}</Badge>}
          <span className="muted trailing">{binary ? 'binary' : `+${additions} −${deletions}`}</span>
        </div>
      </div>
      {open && <Lines {...file} />}
    </div>
  );
}

function Lines({ path, version }: LiveFile) {
  const { value, error } = useQuery({ type: 'live-diff', path }, version);
  if (value === undefined) return <Pending error={error} />;
  if (value === null) return <p className="card-body muted">This diff is too long for the panel.</p>;
  return value.hunks.map(({ id, lines }) => <HunkLines key={id} path={path} lines={lines} />);
}
