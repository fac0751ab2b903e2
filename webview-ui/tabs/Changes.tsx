import { useState } from 'react';
import type { ChangedFile } from '../../src/record/change.ts';
import { displayPath } from '../../src/record/path.ts';
import { isRunning, type Task } from '../../src/record/task.ts';
import type { Choice } from '../choice.ts';
import { Claim } from '../Claim.tsx';
import { Button, Empty, Icon, Location, moveFocus } from '../controls.tsx';
import { EvidenceCard } from '../evidence/EvidenceCard.tsx';
import { Line } from '../evidence/Line.tsx';
import { useQuery } from '../host.ts';

const UNFOLDED_FILES = 10;

export function Changes({ task, choice }: { task: Task; choice: Choice | undefined }) {
  const { resultTree: tree, round } = task;
  if (!tree || !task.files.length) return <Empty icon="diff" title={isRunning(task) ? 'No change yet' : 'No change'} />;
  const cards = task.evidence.filter((evidence) => evidence.kind === 'dependency' && evidence.round === round);
  return (
    <div className="page" onKeyDown={(event) => moveFocus(event, 'input', ['ArrowUp', 'ArrowDown'])}>
      <Claim claim={task.claim} />
      {choice && <p className="muted">Untick files or hunks to leave them out. The checks run again on the rest.</p>}
      {task.files.map((file, index) => (
        <File key={tree + file.path} {...{ file, tree, round, choice }} folded={index >= UNFOLDED_FILES} />
      ))}
      {cards.map(({ id }) => (
        <EvidenceCard key={id} task={task} id={id} />
      ))}
    </div>
  );
}

interface FileProps {
  file: ChangedFile;
  tree: string;
  round: number;
  choice: Choice | undefined;
}

function File({ folded, ...props }: FileProps & { folded: boolean }) {
  const { file, round, choice } = props;
  const [open, setOpen] = useState(!folded);
  const facts = [
    file.oldPath === undefined ? file.status : `renamed from ${displayPath(file.oldPath)}`,
    file.oldMode && file.newMode && file.oldMode !== file.newMode && `mode ${file.oldMode} → ${file.newMode}`,
    file.binary ? 'binary' : `+${file.additions} −${file.deletions}`,
  ];
  const hunks = file.hunks.map(({ id }) => id);
  return (
    <section className="card">
      <div className="row card-head">
        <Button look="link" onClick={() => setOpen(!open)}>
          <Icon name={open ? 'chevron-down' : 'chevron-right'} label={open ? 'Fold' : 'Unfold'} />
        </Button>
        {choice && <Tick choice={choice} hunks={hunks} label={`All of ${displayPath(file.path)}`} />}
        <Location round={round} path={file.path} line={null} />
        <span className="muted trailing">{facts.filter(Boolean).join(' · ')}</span>
      </div>
      {open && !file.binary && <Hunks {...props} />}
    </section>
  );
}

function Hunks({ file, tree, choice }: FileProps) {
  const { value: diff, error } = useQuery({ kind: 'diff', path: file.path, tree });
  if (diff === undefined) return <p className="card-body muted">{error ?? 'Reading…'}</p>;
  if (diff === null) return <p className="card-body muted">Too long for the panel. Its name opens the diff editor.</p>;
  return diff.hunks.map(({ id, lines }, index) => {
    const label = `Hunk ${index + 1} of ${diff.hunks.length}`;
    return (
      <div key={id} className={choice && !choice.chosen.has(id) ? 'unchosen' : undefined}>
        {diff.hunks.length > 1 && (
          <label className="row hunk-head">
            {choice && <Tick choice={choice} hunks={[id]} label={`${label} in ${displayPath(file.path)}`} />}
            {label}
          </label>
        )}
        <div className="lines">
          {lines.map(({ oldLine, newLine, text, kind }, at) => (
            <Line key={at} numbers={[oldLine, newLine]} text={text} kind={kind} />
          ))}
        </div>
      </div>
    );
  });
}

function Tick({ choice, hunks, label }: { choice: Choice; hunks: string[]; label: string }) {
  const chosen = hunks.filter((id) => choice.chosen.has(id)).length;
  return (
    <input
      type="checkbox"
      aria-label={label}
      checked={chosen === hunks.length}
      ref={(box) => {
        if (box) box.indeterminate = chosen > 0 && chosen < hunks.length;
      }}
      onChange={(event) => choice.set(hunks, event.target.checked)}
    />
  );
}
