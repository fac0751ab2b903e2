import type { Fate } from '../../src/record/follow-up.ts';
import { capitalise, dotted } from '../../src/record/panel-text.ts';
import type { Tone } from '../../src/record/panel.ts';
import type { StoredEvidence } from '../../src/record/panel-replies.ts';
import { Banner } from '../controls/Banner.tsx';
import { Pending } from '../controls/Empty.tsx';
import { Icon } from '../controls/Icon.tsx';
import { Prose, Words } from '../controls/Prose.tsx';
import { citedIn } from '../evidence/cited.ts';
import { EvidenceCard } from '../evidence/EvidenceCard.tsx';
import { useLive } from '../host.ts';

const OUTCOMES: Record<Fate['outcome'], { title: string; icon: string; tone: Tone }> = {
  resolved: { title: 'Resolved', icon: 'pass', tone: 'good' },
  'raised-again': { title: 'Raised again', icon: 'warning', tone: 'warning' },
  'still-open': { title: 'Still open', icon: 'warning', tone: 'warning' },
};

interface Props {
  fate: Fate;
  log: StoredEvidence | null;
}

function Rerun({ fate: { rerun }, log }: Props) {
  return log && rerun && <EvidenceCard evidence={log} cited={citedIn([rerun], log.id)} folded />;
}

/** What became of a finding in a later round. */
export function FateBanner({ fate, log }: Props) {
  const { title, ...look } = OUTCOMES[fate.outcome];
  return (
    <>
      <Banner {...look} title={title}>
        <Prose text={fate.reason} />
      </Banner>
      <Rerun fate={fate} log={log} />
    </>
  );
}

/** What became of each finding that was open in the round before. */
export function Fates() {
  const { value, error } = useLive({ type: 'fates' });
  if (!value) return <Pending error={error} />;
  if (!value.length) return null;
  return (
    <ul className="checklist" aria-label="Findings of the round before">
      {value.map((fate) => {
        const { title, icon, tone } = OUTCOMES[fate.outcome];
        return (
          <li key={fate.finding}>
            <Icon name={icon} tone={tone} />
            <strong>{title}</strong>
            <div className="stack tight">
              <p>
                <Words text={fate.title} />
              </p>
              <Prose text={dotted(capitalise(fate.severity), fate.reason)} muted />
              <Rerun fate={fate} log={fate.log} />
            </div>
          </li>
        );
      })}
    </ul>
  );
}
