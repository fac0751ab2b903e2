import type { Challenge as Outcome, Citation, Reproduction as Runs } from '../../src/record/finding.ts';
import type { FindingAction } from '../../src/task/finding-actions.ts';
import type { StoredEvidence } from '../../src/task/panel/replies.ts';
import { dotted } from '../../src/task/views/text.ts';
import { RequestButton } from '../controls/Button.tsx';
import { LinkedProse } from '../controls/LinkedProse.tsx';
import { Prose } from '../controls/Prose.tsx';
import { citedIn } from '../evidence/cited.ts';
import { CitedEvidence, EvidenceCard } from '../evidence/EvidenceCard.tsx';
import { BeforeAndAfter } from '../evidence/TestComparison.tsx';
import { useTask } from '../task/shown-task.ts';
import { Voice } from './Discussion.tsx';
import { ratingsText } from '../../src/task/views/finding.ts';

const MEANINGS: Record<Outcome['outcome'], string> = {
  upheld: 'upholds it',
  disputed: 'disputes it',
  undecided: 'could not decide',
};

interface Props {
  finding: string;
  evidence: StoredEvidence[];
  /** None for a finding of an earlier round. */
  actions: FindingAction[];
}

interface ChallengeProps extends Props {
  challenge: Outcome;
  round: number;
  /** What stands above already, and is not drawn a second time. */
  shown: Citation[];
}

const keyOf = ({ evidence, lines }: Citation) => `${evidence} ${lines?.start} ${lines?.end}`;

/** The other side: what came of trying to refute the finding. */
export function Challenge({ challenge, round, shown, ...props }: ChallengeProps) {
  const { outcome, finished, model, reason, citations, reproduction } = challenge;
  const task = useTask();
  return (
    <>
      <Voice
        icon={outcome === 'disputed' ? 'git-compare' : 'shield'}
        tone={outcome === 'disputed' || !finished ? 'warning' : undefined}
        name={`The challenger ${finished ? MEANINGS[outcome] : 'did not finish'}`}
        facts={dotted(model, ratingsText(challenge), outcome === 'disputed' && 'it stays open until you decide')}
      >
        <LinkedProse text={reason} round={round} />
        {!finished && props.actions.length > 0 && task.retriable.includes('challenger') && (
          <p>
            <RequestButton icon="refresh" request={{ type: 'retry-lens', lens: 'challenger' }}>
              Retry
            </RequestButton>
          </p>
        )}
      </Voice>
      <CitedEvidence
        citations={citations.filter((one) => !shown.map(keyOf).includes(keyOf(one)))}
        evidence={props.evidence}
      />
      {reproduction && <Reproduction reproduction={reproduction} {...props} />}
    </>
  );
}

function Reproduction({ reproduction, finding, evidence, actions }: Props & { reproduction: Runs }) {
  const task = useTask();
  const { test, runs, holds, summary } = reproduction;
  const on = (side: string) => runs.filter((run) => run.side === side);
  const outcomes = (side: string) => on(side).map(({ outcome }) => outcome);
  const logs = runs.map(({ log }) => log);
  const card = (id: string, folded: boolean) => {
    const stored = evidence.find((one) => one.id === id);
    return stored && <EvidenceCard key={id} evidence={stored} cited={citedIn(logs, id)} folded={folded} />;
  };
  return (
    <section className="stack" aria-label="Reproduction">
      <div className="row">
        <h3>{holds ? 'Reproduction' : 'Attempted reproduction'}</h3>
        <BeforeAndAfter before={outcomes('base')} after={outcomes('result')} />
        {actions.includes('addTest') && (
          <span className="trailing">
            <RequestButton icon="add" request={{ type: 'add-reproduction', tree: task.resultTree!, finding }}>
              Add the Reproducing Test
            </RequestButton>
          </span>
        )}
      </div>
      <Prose text={summary} muted />
      {card(test, false)}
      {runs.map((run) => card(run.log.evidence, run !== on('result')[0]))}
    </section>
  );
}
