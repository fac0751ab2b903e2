import type { Severity } from '../../src/record/finding.ts';
import type { Tone } from '../../src/record/panel.ts';
import { Icon } from '../controls.tsx';
import { capitalise } from '../format.ts';

const MARKS: Record<Severity, { name: string; tone: Tone }> = {
  high: { name: 'error', tone: 'bad' },
  medium: { name: 'warning', tone: 'warning' },
  low: { name: 'arrow-circle-down', tone: 'neutral' },
  info: { name: 'info', tone: 'neutral' },
};

export function SeverityMark({ severity }: { severity: Severity }) {
  return (
    <span className="severity">
      <Icon {...MARKS[severity]} /> {capitalise(severity)}
    </span>
  );
}
