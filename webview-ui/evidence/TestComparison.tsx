import type { TestChange, TestOutcome } from '../../src/record/check.ts';
import type { Tone } from '../../src/task/views/task.ts';
import { nameOf } from '../../src/task/views/text.ts';
import { Icon } from '../controls/Icon.tsx';
import { inWords, literal } from '../format.ts';

export type Outcome = TestOutcome | 'new' | 'broken';

const OUTCOMES: Record<Outcome, { words: string; name: string; tone: Tone }> = {
  passed: { words: 'passes', name: 'pass', tone: 'good' },
  failed: { words: 'fails', name: 'error', tone: 'bad' },
  skipped: { words: 'skipped', name: 'debug-step-over', tone: 'warning' },
  absent: { words: 'absent', name: 'circle-slash', tone: 'neutral' },
  unknown: { words: 'not run', name: 'circle-large', tone: 'neutral' },
  new: { words: 'no such code', name: 'circle-slash', tone: 'neutral' },
  broken: { words: 'crashes', name: 'warning', tone: 'warning' },
};

export function TestComparison({ test }: { test: TestChange }) {
  return (
    <div className="test">
      <div className="test-name">
        <strong>{test.known ? 'Known to fail' : inWords(test.change)}:</strong> {literal(test.name)}
        {test.known && <p className="muted">{literal(`${nameOf(test.known.by)}: ${test.known.reason}`)}</p>}
        {test.cause && <p className="muted">{literal(test.cause)}</p>}
        {test.note && <p className="muted">{literal(test.note)}</p>}
      </div>
      <BeforeAndAfter before={[test.base]} after={[test.result]} />
    </div>
  );
}

/** The outcome of each run on the base, then of each on the result. */
export function BeforeAndAfter({ before, after }: { before: Outcome[]; after: Outcome[] }) {
  return (
    <span className="outcomes">
      <Runs when="Before" outcomes={before} />
      <Icon name="arrow-right" />
      <Runs when="After" outcomes={after} />
    </span>
  );
}

function Runs({ when, outcomes }: { when: string; outcomes: Outcome[] }) {
  const distinct = [...new Set(outcomes.length ? outcomes : (['unknown'] as const))];
  const { name, tone } = OUTCOMES[distinct.length > 1 ? 'broken' : distinct[0]!];
  return (
    <span className={`outcome ${tone}`}>
      <span className="muted">{when}</span> <Icon name={name} tone={tone} />{' '}
      {distinct.map((outcome) => OUTCOMES[outcome].words).join(', then ')}
      {distinct.length === 1 && outcomes.length === 2 && ' twice'}
    </span>
  );
}
