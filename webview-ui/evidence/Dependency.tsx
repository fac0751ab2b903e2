import { reasonFor } from '../../src/record/agent.ts';
import type { DependencyCard } from '../../src/record/dependency.ts';
import type { Task } from '../../src/record/task.ts';
import { count } from '../../src/record/text.ts';
import { Claimed } from '../Claim.tsx';
import { Icon, Location, Sentences } from '../controls.tsx';

export function Dependency({ task, round, card }: { task: Task; round: number; card: DependencyCard }) {
  const reason = reasonFor(task.claim, card.name);
  const arrivals = card.pullsIn.map(
    ({ name, version, through }) => `${name} ${version}${through.length ? `, through ${through.join(' → ')}` : ''}`,
  );
  return (
    <div className="card-body stack">
      <dl>
        <dt>Package</dt>
        <dd>
          {card.name} <span className="muted">{card.ecosystem}</span>
        </dd>
        <dt>Version</dt>
        <dd>
          {card.before ?? 'absent'} → {card.after ?? 'absent'}
        </dd>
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
        <dd>{card.licence ?? 'Unknown'}</dd>
        <dt>Pulls in</dt>
        <dd>
          {arrivals.length ? (
            <details>
              <summary>{count(arrivals.length, 'package')}</summary>
              <Sentences items={arrivals} />
            </details>
          ) : (
            'Nothing that a lockfile shows'
          )}
        </dd>
      </dl>
      {card.warnings.map((warning) => (
        <p key={warning}>
          <Icon name="warning" tone="warning" label="Warning" /> {warning}
        </p>
      ))}
      {card.notes?.map((note) => (
        <p key={note} className="muted">
          {note}
        </p>
      ))}
      {task.kind === 'fix' && (
        <Claimed>
          <p className="prose">{reason ?? 'It gave no reason for this dependency.'}</p>
        </Claimed>
      )}
    </div>
  );
}
