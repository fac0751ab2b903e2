import { useState } from 'react';
import type { FileRow } from '../../src/task/panel/replies.ts';
import { capitalise } from '../../src/task/views/text.ts';
import { displayPath } from '../../src/record/path.ts';
import { count } from '../../src/record/text.ts';
import { HunkLines } from '../code/HunkLines.tsx';
import { Badge } from '../controls/Badge.tsx';
import { Button, Location, openPlace, RequestButton } from '../controls/Button.tsx';
import { Pending } from '../controls/Empty.tsx';
import { FoldButton } from '../controls/Fold.tsx';
import { Icon } from '../controls/Icon.tsx';
import { SEVERITY_ICONS } from '../findings/SeverityMark.tsx';
import { send, useLive, useQuery } from '../host.ts';
import { type Choice, useAbsence, useChoice } from '../task/choice.ts';
import { useTask } from '../task/shown-task.ts';
import { HunkTests } from './HunkTests.tsx';
import { isDerived } from '../../src/task/rounds.ts';

interface FileProps {
  file: FileRow;
  tree: string;
  since: boolean;
}

export function ChangedFile({ folded, ...props }: FileProps & { folded: boolean }) {
  const { path, oldPath, oldMode, newMode, status, binary, additions, deletions, hunks, worst, findings } = props.file;
  const { round, cleanedUp, allowed } = useTask();
  const choice = useChoice();
  const [open, setOpen] = useState(!folded && !cleanedUp && !props.file.viewed);
  const name = displayPath(path);
  const absence = useAbsence();
  const [mark, ...otherMarks] = new Set(props.since ? [] : hunks.map(absence));
  return (
    <div className="card" role="group" aria-label={name}>
      <div className="card-head">
        <FoldButton open={open} label={`Changes in ${name}`} onToggle={() => setOpen(!open)} />
        {choice && !props.since && <Tick choice={choice} hunks={hunks} label={`All of ${name}`} />}
        <div className="row">
          <Location round={round} path={path} />
          {status !== 'modified' && (
            <Badge>{oldPath ? `Renamed from ${displayPath(oldPath)}` : capitalise(status)}</Badge>
          )}
          {oldMode && newMode && oldMode !== newMode && (
            <Badge tone="warning">
              Mode {oldMode} → {newMode}
            </Badge>
          )}
          {mark && otherMarks.length === 0 && <Badge>{mark}</Badge>}
          {worst && (
            <span className="muted">
              <Icon {...SEVERITY_ICONS[worst]} label={`Worst: ${worst}`} /> {count(findings, 'finding')}
            </span>
          )}
          <span className="muted trailing">{binary ? 'binary' : `+${additions} −${deletions}`}</span>
          {!props.since && <Take hunks={hunks} name={name} />}
          {!props.since && allowed.includes('comment') && <Viewed path={path} viewed={props.file.viewed} />}
        </div>
      </div>
      {open &&
        (additions + deletions > 0 ? (
          <Hunks {...props} />
        ) : (
          <p className="card-body muted">There are no lines to show.</p>
        ))}
    </div>
  );
}

function Hunks({ file: { path, status }, tree, since }: FileProps) {
  const { round } = useTask();
  const whole = useChoice();
  const choice = since ? undefined : whole;
  const absence = useAbsence();
  const { value: diff, error } = useQuery({ type: 'diff', path, tree, since });
  const measured = useLive({ type: 'hunk-marks', path }).value;
  if (diff === undefined) return <Pending error={error} />;
  if (diff === null) {
    return (
      <p className="card-body row muted">
        This diff is too long for the panel. <Button onClick={() => openPlace({ round, path })}>Open in Diff</Button>
      </p>
    );
  }
  return diff.hunks.map(({ id, lines }, index) => {
    const label = `Hunk ${index + 1} of ${diff.hunks.length}`;
    const mark = since ? undefined : absence(id);
    const tests = since ? undefined : measured?.marks.find((one) => one.id === id);
    const line = lines.find(({ kind }) => kind === 'added')?.newLine ?? lines.find(({ newLine }) => newLine)?.newLine;
    return (
      <div key={id} className={mark ? 'unchosen' : undefined}>
        {diff.hunks.length > 1 && (
          <div className="row hunk-head">
            <label className="row">
              {choice && <Tick choice={choice} hunks={[id]} label={`${label} in ${displayPath(path)}`} />}
              {label}
            </label>
            {mark && <Badge>{mark}</Badge>}
            {line && status !== 'deleted' && (
              <Button look="link" onClick={() => openPlace({ round, path, line })}>
                line {line}
              </Button>
            )}
            {!since && (
              <span className="trailing">
                <Take hunks={[id]} name={`hunk ${index + 1} of ${displayPath(path)}`} />
              </span>
            )}
          </div>
        )}
        {tests && <HunkTests mark={tests} logs={measured!.logs} />}
        <HunkLines path={path} lines={lines} unrun={tests?.unrun} />
      </div>
    );
  });
}

/** One click accepts these hunks and no other, or rolls them back. */
function Take({ hunks, name }: { hunks: string[]; name: string }) {
  const task = useTask();
  const { resultTree: tree, allowed, totals, rolledBackHunks } = task;
  const way = allowed.includes('rollback') ? 'rollback' : allowed.includes('select') && !isDerived(task) && 'accept';
  if (!way || hunks.length === totals.hunks || hunks.every((id) => rolledBackHunks.includes(id))) return null;
  const label = way === 'accept' ? 'Accept only this' : 'Roll back this';
  return (
    <RequestButton look="link" aria-label={`${label}: ${name}`} request={{ type: 'take', way, hunks, tree: tree! }}>
      {label}
    </RequestButton>
  );
}

function Viewed({ path, viewed }: { path: string; viewed: boolean }) {
  return (
    <Button
      look="icon"
      icon={viewed ? 'pass-filled' : 'circle-large'}
      aria-pressed={viewed}
      aria-label={`Viewed: ${displayPath(path)}`}
      onClick={() => send({ type: 'mark-viewed', path, viewed: !viewed })}
    >
      Viewed
    </Button>
  );
}

function Tick({ choice, hunks, label }: { choice: Choice; hunks: string[]; label: string }) {
  const chosen = hunks.filter((id) => !choice.unchosen.has(id)).length;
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
