import { accountsOf, type Finding, type Grade, type RaisedFinding, stepsOf } from '../../src/record/finding.ts';
import { actionsOn, type FindingAction } from '../../src/task/finding-actions.ts';
import type { FindingReply } from '../../src/task/panel/replies.ts';
import { capitalise, dotted, nameOf } from '../../src/task/views/text.ts';
import { type LensStats, statsText } from '../../src/record/lens-stats.ts';
import { Badge } from '../controls/Badge.tsx';
import { Banner } from '../controls/Banner.tsx';
import { Button, Location, openPlace, RequestButton } from '../controls/Button.tsx';
import { LinkedProse } from '../controls/LinkedProse.tsx';
import { Prose, Sentences, Words } from '../controls/Prose.tsx';
import { CitedEvidence } from '../evidence/EvidenceCard.tsx';
import { useQuery } from '../host.ts';
import { useTask } from '../task/shown-task.ts';
import { Challenge } from './Challenge.tsx';
import { Discussion, Voice } from './Discussion.tsx';
import { ResolutionBanner } from './Resolutions.tsx';
import { Flow } from './Flow.tsx';
import { SeverityMark } from './SeverityMark.tsx';

const GRADES: Record<Grade, string> = {
  reproduced: 'Countersign ran something that shows it.',
  cited: 'What it quotes matches the stored evidence.',
  unsupported: 'What it cites could not be verified, so it never blocks.',
};

export function FindingDetail(reply: FindingReply) {
  const { finding, place, evidence, resolution } = reply;
  const { id, path, line, decided, grade, challenge } = finding;
  const task = useTask();
  const actions = place.round === task.round ? actionsOn(task.allowed, finding) : [];
  const steps = stepsOf(finding);
  const { test, runs = [] } = challenge?.reproduction ?? {};
  const inReproduction = [{ evidence: test }, ...runs.map(({ log }) => log)];
  const citations = accountsOf(finding)
    .flatMap((one) => one.citations)
    .filter((one) => ![...steps, ...inReproduction].some((shown) => shown.evidence === one.evidence));
  return (
    <article className="detail" aria-label="Selected finding">
      <div className="stack tight">
        <h2>
          <Words text={finding.title} />
        </h2>
        <div className="row">
          <SeverityMark severity={finding.severity} />
          <Badge tone={grade === 'reproduced' ? 'bad' : 'neutral'} title={GRADES[grade]}>
            {capitalise(grade)}
          </Badge>
          {challenge && (
            <Badge tone={challenge.outcome === 'disputed' ? 'warning' : 'neutral'}>
              {capitalise(challenge.outcome)}
            </Badge>
          )}
          {finding.round < place.round && <Badge>From round {finding.round}</Badge>}
          {path !== null && <Location round={place.round} path={path} line={line} finding={id} />}
          <span className="muted trailing small">Finding {id}</span>
        </div>
      </div>
      <Actions finding={finding} round={place.round} actions={actions} />
      {resolution && (
        <ResolutionBanner
          resolution={resolution}
          log={evidence.find((one) => one.id === resolution.rerun?.evidence) ?? null}
        />
      )}
      {decided && (
        <Banner
          tone="neutral"
          icon={decided.decision === 'dismissed' ? 'bell-slash' : 'check'}
          title={`${capitalise(decided.decision)} by ${nameOf(decided.by)}${decided.carriedFrom ? `, in task ${decided.carriedFrom}` : ''}`}
        >
          <Prose text={decided.reason} />
        </Banner>
      )}
      <LensWords raised={finding} finding={finding} />
      {(grade === 'unsupported' || finding.unverified.length > 0) && (
        <Banner
          tone="warning"
          icon="unverified"
          title={grade === 'unsupported' ? GRADES.unsupported : 'Some citations could not be verified.'}
        >
          <Sentences items={finding.unverified} />
        </Banner>
      )}
      <Flow steps={steps} evidence={evidence} />
      <CitedEvidence citations={citations} evidence={evidence} />
      {finding.duplicates.map((raised) => (
        <LensWords key={raised.id} raised={raised} finding={finding} />
      ))}
      {challenge && (
        <Challenge
          finding={id}
          round={finding.round}
          challenge={challenge}
          shown={citations}
          evidence={evidence}
          actions={actions}
        />
      )}
      <Discussion {...reply} actions={actions} />
    </article>
  );
}

function Actions({ finding, round, actions }: { finding: Finding; round: number; actions: FindingAction[] }) {
  const { id, path, line, queued } = finding;
  const task = useTask();
  const decide = (decision: 'confirmed' | 'dismissed', label: string) => (
    <RequestButton request={{ type: 'decide-finding', finding: id, decision }}>{label}</RequestButton>
  );
  return (
    <div className="row" tabIndex={-1}>
      {path !== null && (
        <Button icon="go-to-file" onClick={() => openPlace({ round, path, line, finding: id })}>
          {task.audit ? 'Open File' : 'Open in Diff'}
        </Button>
      )}
      {task.audit && actions.includes('send') && (
        <RequestButton icon="tools" request={{ type: 'send-back', tree: task.resultTree!, findings: [id], note: '' }}>
          Delegate a Fix
        </RequestButton>
      )}
      {(actions.includes('unmark') || (actions.includes('mark') && !task.audit)) && (
        <RequestButton
          icon={queued ? 'check' : 'reply'}
          aria-pressed={queued}
          request={{ type: 'queue-finding', finding: id, queued: !queued }}
        >
          Mark to Send Back
        </RequestButton>
      )}
      {actions.includes('confirm') && decide('confirmed', 'Confirm…')}
      {actions.includes('dismiss') && decide('dismissed', 'Dismiss…')}
    </div>
  );
}

/** What one lens said, with how that lens has fared in this workspace. */
function LensWords({ raised, finding }: { raised: RaisedFinding; finding: Finding }) {
  const { lens, model = null, lane, confidence, severity, title, detail } = raised;
  const record = useQuery({ type: 'records' }, `${finding.decided?.decision} ${finding.grade}`).value?.find(
    (one) => one.lens === lens && one.model === model,
  );
  const facts = (
    <>
      {dotted(
        model ?? 'rules',
        lane && `${lane} lane`,
        confidence && `${confidence} confidence`,
        severity !== finding.severity && `rates it ${severity}`,
      )}
      {record && <span title={`Its record in this workspace: ${statsText(record)}`}> · {standing(record)}</span>}
    </>
  );
  return (
    <Voice icon={model ? 'eye' : 'law'} name={lens} facts={facts}>
      <LinkedProse text={raised === finding ? detail : `${title}\n${detail}`} round={finding.round} />
    </Voice>
  );
}

/** A lens's record without its zeros. */
function standing(record: LensStats): string {
  const tallies = (['raised', 'confirmed', 'dismissed', 'reproduced', 'unsupported'] as const).filter(
    (key) => record[key],
  );
  return `record: ${tallies.map((key) => `${record[key]} ${key}`).join(', ')}`;
}
