import type { CheckResult } from '../../src/record/check.ts';
import type { Tone } from '../../src/record/panel.ts';
import { isRunning, type Task } from '../../src/record/task.ts';
import { count } from '../../src/record/text.ts';
import { Badge, Banner, Empty, Sentences } from '../controls.tsx';
import { EvidenceCard } from '../evidence/EvidenceCard.tsx';
import { TestStory } from '../evidence/TestStory.tsx';
import { capitalise, literal } from '../format.ts';

const MOST_TESTS = 200;
const TONES: Record<CheckResult['status'], Tone> = { passed: 'good', failed: 'bad', skipped: 'neutral' };

export function Checks({ task }: { task: Task }) {
  const results = task.report?.results ?? [];
  const listed = new Set(results.flatMap(({ evidence }) => evidence));
  const others = task.evidence.filter(({ kind, id }) => kind === 'log' && !listed.has(id));
  return (
    <div className="page">
      {task.report?.partial && (
        <Banner tone="warning" icon="watch" title="Partial run">
          <p>
            The full suite {isRunning(task) ? 'is still running' : 'did not finish'}. These results cover part of it.
          </p>
        </Banner>
      )}
      {results.map((result) => (
        <Result key={result.id} task={task} result={result} />
      ))}
      {!results.length && <NoResults task={task} />}
      {others.length > 0 && (
        <details open={!results.length}>
          <summary>{count(others.length, 'other log')}</summary>
          <div className="stack">
            {others.map(({ id }) => (
              <EvidenceCard key={id} task={task} id={id} folded />
            ))}
          </div>
        </details>
      )}
    </div>
  );
}

function Result({ task, result }: { task: Task; result: CheckResult }) {
  const { counts, tests } = result;
  return (
    <section className="stack">
      <div className="row">
        <h2>
          <code>{literal(result.command)}</code>
        </h2>
        <Badge tone={TONES[result.status]}>{capitalise(result.status)}</Badge>
        {result.regressed && <Badge tone="bad">Regressed</Badge>}
        {counts && (
          <span className="muted">
            {counts.passed} passed · {counts.failed} failed · {counts.skipped} skipped
          </span>
        )}
      </div>
      {result.unusable && <Banner tone="warning" icon="warning" title={capitalise(result.unusable)} />}
      <Sentences items={result.notes} />
      {tests.length > 0 && (
        <div className="card">
          {tests.slice(0, MOST_TESTS).map((test, index) => (
            <TestStory key={index} test={test} />
          ))}
          {tests.length > MOST_TESTS && (
            <p className="card-body muted">The logs have {tests.length - MOST_TESTS} more.</p>
          )}
        </div>
      )}
      {result.evidence.map((id) => (
        <EvidenceCard key={id} task={task} id={id} folded />
      ))}
    </section>
  );
}

function NoResults({ task }: { task: Task }) {
  const commands = task.checks.map(({ run }) => run).join(', ');
  if (commands && isRunning(task)) {
    return (
      <Empty icon="watch" title="No results yet">
        To run on fresh copies of the code before and after the change: {commands}
      </Empty>
    );
  }
  return (
    <Empty icon="beaker" title="No check ran">
      {commands ? `The task ended before ${commands} ran on a change.` : 'Give a test command when you start a task.'}
    </Empty>
  );
}
