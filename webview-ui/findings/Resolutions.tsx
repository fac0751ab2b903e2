import type { FindingResolution } from '../../src/record/follow-up.ts';
import { capitalise, dotted } from '../../src/task/views/text.ts';
import type { Tone } from '../../src/task/views/task.ts';
import type { StoredEvidence } from '../../src/task/panel/replies.ts';
import { Banner } from '../controls/Banner.tsx';
import { Pending } from '../controls/Empty.tsx';
import { Icon } from '../controls/Icon.tsx';
import { Prose, Words } from '../controls/Prose.tsx';
import { citedIn } from '../evidence/cited.ts';
import { EvidenceCard } from '../evidence/EvidenceCard.tsx';
import { useLive } from '../host.ts';

const OUTCOMES: Record<FindingResolution['outcome'], { title: string; icon: string; tone: Tone }> = {
  resolved: { title: 'Resolved', icon: 'pass', tone: 'good' },
  'raised-again': { title: 'Raised again', icon: 'warning', tone: 'warning' },
  'still-open': { title: 'Still open', icon: 'warning', tone: 'warning' },
};

interface Props {
  resolution: FindingResolution;
  log: StoredEvidence | null;
}

function Rerun({ resolution: { rerun }, log }: Props) {
  return log && rerun && <EvidenceCard evidence={log} cited={citedIn([rerun], log.id)} folded />;
}

/** What became of a finding in a later round. */
export function ResolutionBanner({ resolution, log }: Props) {
  const { title, ...look } = OUTCOMES[resolution.outcome];
  return (
    <>
      <Banner {...look} title={title}>
        <Prose text={resolution.reason} />
      </Banner>
      <Rerun resolution={resolution} log={log} />
    </>
  );
}

/** What became of each finding that was open in the round before. */
export function Resolutions() {
  const { value, error } = useLive({ type: 'fates' });
  if (!value) return <Pending error={error} />;
  if (!value.length) return null;
  return (
    <ul className="checklist" aria-label="Findings of the round before">
      {value.map((resolution) => {
        const { title, icon, tone } = OUTCOMES[resolution.outcome];
        return (
          <li key={resolution.finding}>
            <Icon name={icon} tone={tone} />
            <strong>{title}</strong>
            <div className="stack tight">
              <p>
                <Words text={resolution.title} />
              </p>
              <Prose text={dotted(capitalise(resolution.severity), resolution.reason)} muted />
              <Rerun resolution={resolution} log={resolution.log} />
            </div>
          </li>
        );
      })}
    </ul>
  );
}
