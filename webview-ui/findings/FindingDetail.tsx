import type { Finding, FindingDecision, Grade } from '../../src/record/finding.ts';
import type { TaskView } from '../../src/record/panel.ts';
import { Badge, Banner, Button, Location, Sentences } from '../controls.tsx';
import { EvidenceCard } from '../evidence/EvidenceCard.tsx';
import { capitalise } from '../format.ts';
import { send } from '../host.ts';
import { SeverityMark } from './SeverityMark.tsx';

const GRADES: Record<Grade, string> = {
  reproduced: 'Countersign ran something that shows it.',
  cited: 'What it quotes matches the stored evidence.',
  unsupported: 'Nothing that it cites could be verified, so it never blocks.',
};

export function FindingDetail({ view, round, finding }: { view: TaskView; round: number; finding: Finding }) {
  const { task } = view;
  const { path, line, decided } = finding;
  const decidable = round === task.round && task.state === 'awaiting-decision' && !view.readOnly;
  const decide = (decision: FindingDecision['decision']) => () =>
    send({ type: 'decide-finding', finding: finding.id, decision });
  return (
    <article className="detail" aria-label="Selected finding">
      <h2>{finding.title}</h2>
      <div className="row">
        <SeverityMark severity={finding.severity} />
        <Badge title={GRADES[finding.grade]}>{capitalise(finding.grade)}</Badge>
        <span className="muted">{finding.lenses.join(', ')}</span>
        {path !== null && <Location round={round} path={path} line={line} />}
      </div>
      <p className="prose">{finding.detail}</p>
      {decided && (
        <Banner tone="neutral" icon="person" title={`${capitalise(decided.decision)} by ${decided.by}`}>
          <p className="prose">{decided.reason}</p>
        </Banner>
      )}
      {(finding.grade === 'unsupported' || finding.unverified.length > 0) && (
        <Banner
          tone="warning"
          icon="unverified"
          title={finding.grade === 'unsupported' ? GRADES.unsupported : 'Some citations could not be verified.'}
        >
          <Sentences items={finding.unverified} />
        </Banner>
      )}
      {finding.evidence.map((id) => {
        const cited = finding.citations.flatMap(({ evidence, lines }) => (evidence === id && lines ? [lines] : []));
        return <EvidenceCard key={id} task={task} id={id} cited={cited} />;
      })}
      <div className="row">
        {path !== null && (
          <Button onClick={() => send({ type: 'open', round, path, side: 'result', line: line || null })}>
            Open in Diff
          </Button>
        )}
        {decidable && decided?.decision !== 'confirmed' && <Button onClick={decide('confirmed')}>Confirm…</Button>}
        {decidable && decided?.decision !== 'dismissed' && <Button onClick={decide('dismissed')}>Dismiss…</Button>}
      </div>
    </article>
  );
}
