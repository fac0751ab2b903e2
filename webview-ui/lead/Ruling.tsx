import type { Permission } from '../../src/record/agent.ts';
import type { Tone } from '../../src/task/views/task.ts';
import type { PermissionRow } from '../../src/record/permissions.ts';
import { Icon } from '../controls/Icon.tsx';
import { Words } from '../controls/Prose.tsx';
import { literal } from '../format.ts';

export const RULINGS: Record<Permission, { title: string; icon: string; tone: Tone }> = {
  allow: { title: 'Allowed', icon: 'pass', tone: 'good' },
  ask: { title: 'Asks first', icon: 'question', tone: 'warning' },
  deny: { title: 'Denied', icon: 'circle-slash', tone: 'bad' },
};

/** What is allowed or not, each with the rule behind it. */
export function Rulings({ label, rows }: { label: string; rows: PermissionRow[] }) {
  return (
    <ul className="rulings" aria-label={label}>
      {rows.map(({ subject, permission, rule }, index) => {
        const { title, icon, tone } = RULINGS[permission];
        return (
          <li key={index}>
            <span>
              <Icon name={icon} tone={tone} /> {title}
            </span>
            <strong>{literal(subject)}</strong>
            <span className="muted">
              <Words text={rule} />
            </span>
          </li>
        );
      })}
    </ul>
  );
}
