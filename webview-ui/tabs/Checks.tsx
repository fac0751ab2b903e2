import { capitalise, dotted } from '../../src/task/views/text.ts';
import type { Tone } from '../../src/task/views/task.ts';
import type { PanelReplies } from '../../src/task/panel/replies.ts';
import { isRunning } from '../../src/record/task.ts';
import { count } from '../../src/record/text.ts';
import { Badge } from '../controls/Badge.tsx';
import { Banner } from '../controls/Banner.tsx';
import { Empty, Pending } from '../controls/Empty.tsx';
import { Fold } from '../controls/Fold.tsx';
import { ToneIcon } from '../controls/Icon.tsx';
import { Prose, Sentences } from '../controls/Prose.tsx';
import { EvidenceCard } from '../evidence/EvidenceCard.tsx';
import { TestComparison } from '../evidence/TestComparison.tsx';
import { grouped, literal } from '../format.ts';
import { useLive } from '../host.ts';
import { useTask } from '../task/shown-task.ts';
import { useKept } from '../kept.ts';
import { IndependentTest } from './IndependentTest.tsx';

type CheckResult = PanelReplies['checks']['results'][number];

const TONES: Record<CheckResult['status'], Tone> = { passed: 'good', failed: 'bad', skipped: 'neutral' };

export function Checks() {
  const running = isRunning(useTask());
  const wanted = useKept('log');
  const { value, error } = useLive({ type: 'checks' });
  if (!value) return <Pending error={error} />;
  const { results, partial, planned, attached, otherLogs, independent } = value;
  const cued = [...results.flatMap(({ logs }) => logs), ...otherLogs].find(({ id }) => id === wanted);
  return (
    <div className="page spaced">
      {cued && <EvidenceCard key={cued.id} evidence={cued} />}
      {partial && (
        <Banner tone="warning" icon="watch" title="Partial run">
          <p>The full suite {running ? 'is still running' : 'did not finish'}. These results cover part of it.</p>
        </Banner>
      )}
      {results.map((result) => (
        <Result key={result.id} result={result} />
      ))}
      {independent && <IndependentTest {...independent} />}
      {!results.length && <NoResults commands={literal(planned.join(', '))} running={running} />}
      {attached.length > 0 && (
        <section className="stack">
          <h2>Attached by a person</h2>
          {attached.map((one) => (
            <EvidenceCard key={one.id} evidence={one} folded={one !== attached.at(-1)} />
          ))}
        </section>
      )}
      {otherLogs.length > 0 && (
        <Fold title={count(otherLogs.length, 'other log')} open={!results.length}>
          {otherLogs.map((log) => (
            <EvidenceCard key={log.id} evidence={log} folded />
          ))}
        </Fold>
      )}
    </div>
  );
}

function Result({ result }: { result: CheckResult }) {
  const { resultTree } = useTask();
  const { status, counts, tests, moreTests, unusable, logs } = result;
  const tone = unusable && status === 'passed' ? 'warning' : TONES[status];
  const failing = logs.findLast((log) => log.tree === resultTree && log.kind === 'log' && log.exitCode !== 0);
  return (
    <section className="stack">
      <div className="row">
        <h2>
          <ToneIcon tone={tone} /> <code>{literal(result.command)}</code>
        </h2>
        <Badge tone={tone}>{unusable && status === 'passed' ? 'Not usable' : capitalise(status)}</Badge>
        {result.regressed && <Badge tone="bad">Regressed</Badge>}
        <span className="muted">
          {counts &&
            dotted(
              `${grouped(counts.passed)} passed`,
              counts.failed > 0 && `${grouped(counts.failed)} failed`,
              counts.skipped > 0 && `${grouped(counts.skipped)} skipped`,
            )}
        </span>
      </div>
      {unusable && (
        <Banner tone="warning" icon="warning" title="This result cannot earn a clear verdict">
          <Prose text={capitalise(unusable)} />
        </Banner>
      )}
      <Sentences items={result.notes} muted />
      {tests.length > 0 && (
        <div className="card">
          {tests.map((test, index) => (
            <TestComparison key={index} test={test} />
          ))}
          {moreTests > 0 && <p className="card-body muted">The logs have {grouped(moreTests)} more.</p>}
        </div>
      )}
      {logs.map((log) => (
        <EvidenceCard key={log.id} evidence={log} folded={status === 'passed' || log !== failing} />
      ))}
    </section>
  );
}

function NoResults({ commands, running }: { commands: string; running: boolean }) {
  if (commands && running) {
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
