import { useState } from 'react';
import type { Evidence } from '../../src/record/evidence.ts';
import type { Citation } from '../../src/record/finding.ts';
import type { StoredEvidence } from '../../src/task/panel/replies.ts';
import { dotted } from '../../src/task/views/text.ts';
import { Badge } from '../controls/Badge.tsx';
import { Location } from '../controls/Button.tsx';
import { FoldButton } from '../controls/Fold.tsx';
import { Icon } from '../controls/Icon.tsx';
import { duration, literal } from '../format.ts';
import { type Cited, citedIn } from './cited.ts';
import { Code } from './Code.tsx';
import { Dependency } from './Dependency.tsx';
import { Log } from './Log.tsx';
import { TestComparison } from './TestComparison.tsx';

const ICONS: Record<Evidence['kind'], string> = {
  code: 'code',
  file: 'file',
  log: 'terminal',
  test: 'beaker',
  dependency: 'package',
  reproduction: 'beaker',
  attestation: 'person',
};

/** A finding can cite many logs, and each open one costs a read. */
const UNFOLDED_CARDS = 4;

/** The evidence that these citations point at, each piece once. */
export function CitedEvidence({ citations, evidence }: { citations: Citation[]; evidence: StoredEvidence[] }) {
  return [...new Set(citations.map((citation) => citation.evidence))].map((id, index) => {
    const stored = evidence.find((one) => one.id === id);
    if (!stored) return <p key={id}>The record holds no evidence {id}.</p>;
    return <EvidenceCard key={id} evidence={stored} cited={citedIn(citations, id)} folded={index >= UNFOLDED_CARDS} />;
  });
}

/** One stored artifact. Its text comes from the store, never from the finding that cites it. */
export function EvidenceCard(props: { evidence: StoredEvidence; cited?: Cited[]; folded?: boolean }) {
  const { evidence, cited = [], folded = false } = props;
  const { id, kind, tree, round, stale, title } = evidence;
  const [open, setOpen] = useState(!folded);
  return (
    <figure className={stale ? 'card stale' : 'card'}>
      <figcaption className="card-head">
        <FoldButton open={open} label={literal(title)} onToggle={() => setOpen(!open)} />
        <div className="row">
          <span>
            <Icon name={ICONS[kind]} /> <Title evidence={evidence} cited={cited} />
          </span>
          <Remarks evidence={evidence} />
          {evidence.elsewhere && <Badge tone="warning">Made elsewhere</Badge>}
          {stale && <Badge tone="warning">Stale: round {round}</Badge>}
          <span className="muted trailing small" title={`Evidence ${id}, made on tree ${tree}`}>
            {dotted(id, !evidence.elsewhere && `tree ${tree.slice(0, 7)}`)}
          </span>
        </div>
      </figcaption>
      {open && <Body evidence={evidence} cited={cited} />}
    </figure>
  );
}

function Title({ evidence, cited }: { evidence: StoredEvidence; cited: Cited[] }) {
  if (evidence.kind === 'file') return <Location round={evidence.round} path={evidence.path} />;
  if (evidence.kind !== 'code') return <strong>{literal(evidence.title)}</strong>;
  const { round, path, side, firstLine } = evidence;
  return <Location round={round} path={path} side={side} line={cited[0]?.start ?? firstLine} />;
}

function Remarks({ evidence }: { evidence: StoredEvidence }) {
  if (evidence.kind === 'code') return evidence.side === 'base' && <Badge>Before the change</Badge>;
  if (evidence.kind === 'reproduction') return <span className="muted">written by a model</span>;
  if (evidence.kind === 'attestation') return <Badge tone="warning">On the word of {evidence.by}</Badge>;
  if (evidence.kind !== 'log') return null;
  const { timedOut, exitCode, durationMs, sandboxed } = evidence;
  const ending = timedOut ? 'Timed out' : exitCode === null ? 'Stopped' : `Exit ${exitCode}`;
  return (
    <>
      <Badge tone={exitCode === 0 && !timedOut ? 'good' : 'bad'}>{ending}</Badge>
      {!sandboxed && <Badge tone="warning">Not sandboxed</Badge>}
      <span className="muted">{duration(durationMs / 1000)}</span>
    </>
  );
}

function Body({ evidence, cited }: { evidence: StoredEvidence; cited: Cited[] }) {
  switch (evidence.kind) {
    case 'code':
    case 'reproduction':
      return <Code evidence={evidence} cited={cited} />;
    case 'dependency':
      return <Dependency round={evidence.round} card={evidence.card} />;
    case 'test':
      return (
        <>
          <TestComparison test={evidence.test} />
          <Log evidence={evidence} cited={cited} />
        </>
      );
    case 'log':
    case 'file':
    case 'attestation':
      return <Log evidence={evidence} cited={cited} />;
  }
}
