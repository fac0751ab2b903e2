import type { PanelReplies } from '../../src/task/panel/replies.ts';
import type { Tone } from '../../src/task/views/task.ts';
import { Badge } from '../controls/Badge.tsx';
import { RequestButton } from '../controls/Button.tsx';
import { ToneIcon } from '../controls/Icon.tsx';
import { Prose } from '../controls/Prose.tsx';
import { EvidenceCard } from '../evidence/EvidenceCard.tsx';
import { useTask } from '../task/shown-task.ts';

type Independent = NonNullable<PanelReplies['checks']['independent']>;

const OUTCOMES: Record<Independent['outcome'], [string, Tone]> = {
  agrees: ['Agrees', 'good'],
  disagrees: ['Fails', 'bad'],
  none: ['None', 'neutral'],
};

/** The test that was written from the goal alone, and its runs. */
export function IndependentTest({ outcome, summary, evidence, canAdd }: Independent) {
  const { resultTree } = useTask();
  const [label, tone] = OUTCOMES[outcome];
  return (
    <section className="stack" aria-label="Independent test">
      <div className="row">
        <h2>
          <ToneIcon tone={tone} /> Independent test
        </h2>
        <Badge tone={tone}>{label}</Badge>
        {canAdd && (
          <span className="trailing">
            <RequestButton icon="add" request={{ type: 'add-reproduction', tree: resultTree! }}>
              Add It to the Change
            </RequestButton>
          </span>
        )}
      </div>
      <Prose text={summary} muted />
      {evidence.map((one, index) => (
        <EvidenceCard key={one.id} evidence={one} folded={index > 0} />
      ))}
    </section>
  );
}
