import { type Finding, isStanding } from '../../src/record/finding.ts';
import type { TaskView } from '../../src/record/panel.ts';
import { displayPath } from '../../src/record/path.ts';
import { isRunning, type Round, type Task } from '../../src/record/task.ts';
import { count } from '../../src/record/text.ts';
import { Empty, moveFocus } from '../controls.tsx';
import { useKept } from '../host.ts';
import { FindingDetail } from './FindingDetail.tsx';
import { SeverityMark } from './SeverityMark.tsx';

interface Group {
  /** Null for the open findings, which are never folded. */
  fold: string | null;
  round: Round;
  findings: Finding[];
}

function groupsOf(task: Task): Group[] {
  const dismissed = task.findings.filter(({ status }) => status === 'dismissed');
  const unsupported = task.findings.filter(({ status, grade }) => status === 'open' && grade === 'unsupported');
  return [
    { fold: null, round: task, findings: task.findings.filter(isStanding) },
    { fold: `${dismissed.length} dismissed`, round: task, findings: dismissed },
    { fold: `${unsupported.length} unsupported`, round: task, findings: unsupported },
    ...task.earlierRounds.toReversed().map((round) => {
      return { fold: `${round.findings.length} from round ${round.round}`, round, findings: round.findings };
    }),
  ].filter(({ findings }) => findings.length);
}

const keyOf = (round: Round, finding: Finding) => `${round.round}/${finding.id}`;

export function Findings({ view }: { view: TaskView }) {
  const [kept, select] = useKept('finding');
  const groups = groupsOf(view.task);
  const all = groups.flatMap(({ fold, round, findings }) =>
    findings.map((finding) => ({ key: keyOf(round, finding), fold, round, finding })),
  );
  const selected = all.find(({ key }) => key === kept) ?? all.find(({ fold }) => fold === null);
  if (!groups.length) return <NoFindings task={view.task} />;

  const rows = ({ round, findings }: Group) =>
    findings.map((finding) => {
      const key = keyOf(round, finding);
      return <Row key={key} finding={finding} selected={key === selected?.key} onSelect={() => select(key)} />;
    });
  return (
    <div className="findings">
      <nav aria-label="Findings" onKeyDown={(event) => moveFocus(event, 'button, summary', ['ArrowUp', 'ArrowDown'])}>
        {groups.map((group) =>
          group.fold === null ? (
            <div key="open">{rows(group)}</div>
          ) : (
            <details key={group.fold.replace(/^\d+/, '')}>
              <summary>{group.fold}</summary>
              {rows(group)}
            </details>
          ),
        )}
      </nav>
      {selected ? (
        <FindingDetail key={selected.key} view={view} round={selected.round.round} finding={selected.finding} />
      ) : (
        <NoFindings task={view.task} />
      )}
    </div>
  );
}

function Row({ finding, selected, onSelect }: { finding: Finding; selected: boolean; onSelect: () => void }) {
  const place = finding.path && `${displayPath(finding.path)}${finding.line ? `:${finding.line}` : ''}`;
  const facts = [place, finding.lenses.join(', '), finding.decided?.decision ?? finding.grade];
  return (
    <button
      type="button"
      className="finding"
      aria-current={selected}
      tabIndex={selected ? 0 : -1}
      onFocus={onSelect}
      onClick={onSelect}
    >
      <SeverityMark severity={finding.severity} />
      <span>
        <span className="finding-title">{finding.title}</span>
        <span className="finding-facts">{facts.filter(Boolean).join(' · ')}</span>
      </span>
    </button>
  );
}

function NoFindings({ task }: { task: Task }) {
  if (isRunning(task)) {
    return (
      <Empty icon="search" title="No findings yet">
        They appear here as each lens finishes.
      </Empty>
    );
  }
  const done = task.lenses.filter(({ status }) => status === 'done').length;
  if (!done) return <Empty icon="circle-slash" title="Nothing was reviewed" />;
  return (
    <Empty icon={task.verdict === 'clear' ? 'pass' : 'info'} title="No open findings">
      {done} of {count(task.lenses.length, 'lens', 'lenses')} finished. Coverage shows what each one read.
    </Empty>
  );
}
