import { reasonFor } from '../../src/record/agent.ts';
import type { DependencyCard } from '../../src/record/dependency.ts';
import { count } from '../../src/record/text.ts';
import { Badge } from '../controls/Badge.tsx';
import { Remark } from '../controls/Banner.tsx';
import { Location } from '../controls/Button.tsx';
import { Fold } from '../controls/Fold.tsx';
import { Prose, Sentences } from '../controls/Prose.tsx';
import { literal } from '../format.ts';
import { Claimed } from '../task/Claim.tsx';
import { useTask } from '../task/shown-task.ts';

export function Dependency({ round, card }: { round: number; card: DependencyCard }) {
  const { claim, kind } = useTask();
  const { before, after } = card;
  const arrivals = card.pullsIn.map(
    ({ name, version, through }) => `${name} ${version}${through.length ? `, through ${through.join(' → ')}` : ''}`,
  );
  return (
    <div className="card-body stack">
      <div className="row">
        <code className="package">{literal(card.name)}</code>
        <code>{literal([before, after].filter((version) => version !== null).join(' → '))}</code>
        <Badge tone={before === null ? 'warning' : 'neutral'}>
          {before === null ? 'New' : after === null ? 'Removed' : 'Changed'}
        </Badge>
        <span className="muted">{card.ecosystem}</span>
      </div>
      {card.warnings.map((warning) => (
        <Remark key={warning} icon="warning" tone="warning">
          <Prose text={warning} />
        </Remark>
      ))}
      <dl>
        <dt>Declared in</dt>
        <dd>
          <Location round={round} path={card.manifest} />
        </dd>
        <dt>Imported at</dt>
        <dd className="row">
          {card.importedAt.map((place, index) => (
            <Location key={index} round={round} {...place} />
          ))}
          {!card.importedAt.length && 'No import found'}
        </dd>
        <dt>Licence</dt>
        <dd>{literal(card.licence ?? 'Unknown')}</dd>
        <dt>Pulls in</dt>
        <dd>
          {arrivals.length ? (
            <Fold title={count(arrivals.length, 'package')}>
              <Sentences items={arrivals} />
            </Fold>
          ) : (
            'Nothing that a lockfile shows'
          )}
        </dd>
      </dl>
      <Sentences items={card.notes ?? []} muted />
      {kind === 'fix' && after !== null && (
        <Claimed>
          <Prose text={reasonFor(claim, card.name) ?? 'It gave no reason for this dependency.'} />
        </Claimed>
      )}
    </div>
  );
}
