import type { TestChange, TestOutcome } from '../../src/record/check.ts';
import type { Tone } from '../../src/record/panel.ts';
import { Icon } from '../controls.tsx';
import { capitalise } from '../format.ts';

const OUTCOMES: Record<TestOutcome, { label: string; name: string; tone: Tone }> = {
  passed: { label: 'passes', name: 'pass', tone: 'good' },
  failed: { label: 'fails', name: 'error', tone: 'bad' },
  skipped: { label: 'skipped', name: 'debug-step-over', tone: 'warning' },
  absent: { label: 'absent', name: 'circle-slash', tone: 'neutral' },
  unknown: { label: 'not run', name: 'circle-large', tone: 'neutral' },
};

export function TestStory({ test }: { test: TestChange }) {
  return (
    <div className="test">
      <span className="test-name">
        <strong>{capitalise(test.change.replace('-', ' '))}</strong> {test.name}
        {test.note && <span className="muted"> {test.note}</span>}
      </span>
      <span className="test-outcomes">
        <Outcome when="before" outcome={test.base} />
        <Icon name="arrow-right" />
        <Outcome when="after" outcome={test.result} />
      </span>
    </div>
  );
}

function Outcome({ when, outcome }: { when: string; outcome: TestOutcome }) {
  const { label, ...icon } = OUTCOMES[outcome];
  return (
    <span>
      <Icon {...icon} /> {label} <span className="muted">{when}</span>
    </span>
  );
}
