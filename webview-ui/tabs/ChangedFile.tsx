import { memo, useState } from 'react';
import type { DiffLine } from '../../src/record/change.ts';
import type { FileRow } from '../../src/task/panel/replies.ts';
import { capitalise } from '../../src/task/views/text.ts';
import { displayPath } from '../../src/record/path.ts';
import { count } from '../../src/record/text.ts';
import { diffTokens } from '../code/diff-tokens.ts';
import { Line } from '../code/Line.tsx';
import { Badge } from '../controls/Badge.tsx';
import { Button, Location, openPlace } from '../controls/Button.tsx';
import { Pending } from '../controls/Empty.tsx';
import { FoldButton } from '../controls/Fold.tsx';
import { Icon } from '../controls/Icon.tsx';
import { SEVERITY_ICONS } from '../findings/SeverityMark.tsx';
import { useLive, useQuery } from '../host.ts';
import { type Choice, useAbsence, useChoice } from '../task/choice.ts';
import { useTask } from '../task/shown-task.ts';
import { HunkTests } from './HunkTests.tsx';

interface FileProps {
  file: FileRow;
  tree: string;
  since: boolean;
}

export function ChangedFile({ folded, ...props }: FileProps & { folded: boolean }) {
  const { path, oldPath, oldMode, newMode, status, binary, additions, deletions, hunks, worst, findings } = props.file;
  const { round, cleanedUp } = useTask();
  const choice = useChoice();
  const [open, setOpen] = useState(!folded && !cleanedUp);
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
          </div>
        )}
        {tests && <HunkTests mark={tests} logs={measured!.logs} />}
        <HunkLines path={path} lines={lines} unrun={tests?.unrun} />
      </div>
    );
  });
}

const HunkLines = memo(({ path, lines, unrun }: { path: string; lines: DiffLine[]; unrun?: number[] | null }) => (
  <div className="lines">
    {diffTokens(path, lines).map((tokens, at) => {
      const { oldLine, newLine, kind } = lines[at]!;
      return (
        <Line key={at} numbers={[oldLine, newLine]} tokens={tokens} kind={kind} unrun={unrun?.includes(newLine ?? 0)} />
      );
    })}
  </div>
));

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
