import type { Severity } from '../../src/record/finding.ts';
import { capitalise } from '../../src/task/views/text.ts';
import type { Tone } from '../../src/task/views/task.ts';
import { Icon } from '../controls/Icon.tsx';

export const SEVERITY_ICONS: Record<Severity, { name: string; tone: Tone }> = {
  high: { name: 'error', tone: 'bad' },
  medium: { name: 'warning', tone: 'warning' },
  low: { name: 'arrow-circle-down', tone: 'neutral' },
  info: { name: 'info', tone: 'neutral' },
};

export function SeverityMark({ severity }: { severity: Severity }) {
  return (
    <span className="severity">
      <Icon {...SEVERITY_ICONS[severity]} /> {capitalise(severity)}
    </span>
  );
}
