import { useState } from 'react';
import { pathOnSide } from '../../src/record/change.ts';
import type { Evidence } from '../../src/record/evidence.ts';
import type { Task } from '../../src/record/task.ts';
import { Badge, Button, Icon, Location } from '../controls.tsx';
import { duration, literal } from '../format.ts';
import { useQuery } from '../host.ts';
import { Dependency } from './Dependency.tsx';
import { type Cited, StoredLines } from './StoredLines.tsx';
import { TestStory } from './TestStory.tsx';

type Stored = Task['evidence'][number];

const ICONS: Record<Evidence['kind'], string> = {
  code: 'code',
  file: 'file',
  log: 'terminal',
  test: 'beaker',
  dependency: 'package',
  reproduction: 'beaker',
  attestation: 'person',
};

/** One stored artifact. Its text comes from the store, never from the finding that cites it. */
export function EvidenceCard(props: { task: Task; id: string; cited?: Cited[]; folded?: boolean }) {
  const { task, id, cited = [], folded = false } = props;
  const [open, setOpen] = useState(!folded);
  const evidence = task.evidence.find((one) => one.id === id);
  if (!evidence) return <p className="muted">The record holds no evidence {id}.</p>;
  return (
    <figure className="card">
      <figcaption className="row">
        <Icon name={ICONS[evidence.kind]} />
        <Caption evidence={evidence} cited={cited} />
        {evidence.stale && (
          <Badge tone="warning" title={`It was made in round ${evidence.round}, for other code than the latest.`}>
            Stale
          </Badge>
        )}
        <span className="muted trailing" title={`Evidence ${id}, made on tree ${evidence.tree}`}>
          {id} · tree {evidence.tree.slice(0, 7)}
        </span>
        {folded && (
          <Button look="link" onClick={() => setOpen(!open)}>
            {open ? 'Hide' : 'Show'}
          </Button>
        )}
      </figcaption>
      {open && <Body task={task} evidence={evidence} cited={cited} />}
    </figure>
  );
}

function Caption({ evidence, cited }: { evidence: Stored; cited: Cited[] }) {
  switch (evidence.kind) {
    case 'code': {
      const { round, path, side, firstLine } = evidence;
      return (
        <>
          <Location round={round} path={path} side={side} line={cited[0]?.start ?? firstLine} />
          <span className="muted">{side === 'base' ? 'before' : 'after'} the change</span>
        </>
      );
    }
    case 'file':
      return <Location round={evidence.round} path={evidence.path} />;
    case 'log': {
      const { title, timedOut, exitCode, durationMs, sandboxed } = evidence;
      const ending = timedOut ? 'Timed out' : exitCode === null ? 'Stopped' : `Exit ${exitCode}`;
      return (
        <>
          <strong>{title}</strong>
          <Badge tone={exitCode === 0 && !timedOut ? 'good' : 'bad'}>{ending}</Badge>
          {!sandboxed && <Badge tone="warning">Not sandboxed</Badge>}
          <span className="muted">{duration(durationMs / 1000)}</span>
        </>
      );
    }
    default:
      return <strong>{evidence.title}</strong>;
  }
}

function Body({ task, evidence, cited }: { task: Task; evidence: Stored; cited: Cited[] }) {
  switch (evidence.kind) {
    case 'code':
      return <Code task={task} evidence={evidence} cited={cited} />;
    case 'dependency':
      return <Dependency task={task} round={evidence.round} card={evidence.card} />;
    case 'file':
    case 'reproduction':
    case 'attestation':
      return <StoredLines evidence={evidence} cited={cited} />;
    case 'log':
      return (
        <>
          <pre className="command">$ {literal(evidence.command)}</pre>
          <StoredLines evidence={evidence} cited={cited} />
        </>
      );
    case 'test':
      return (
        <>
          <TestStory test={evidence.test} />
          <StoredLines evidence={evidence} cited={cited} />
        </>
      );
  }
}

/** Stored lines of a file, with those that the change added or removed marked as in a diff. */
function Code({ task, evidence, cited }: { task: Task; evidence: Stored & { kind: 'code' }; cited: Cited[] }) {
  const { side, path, stale } = evidence;
  const file = task.files.find((one) => pathOnSide(one, side) === path);
  const tree = task.resultTree;
  const diff = useQuery(file && tree && !stale ? { kind: 'diff', path: file.path, tree } : undefined).value;
  const lines = diff?.hunks.flatMap((hunk) => hunk.lines) ?? [];
  const kinds = new Map(lines.map((line) => [side === 'base' ? line.oldLine : line.newLine, line.kind]));
  return <StoredLines evidence={evidence} cited={cited} kinds={kinds} />;
}
