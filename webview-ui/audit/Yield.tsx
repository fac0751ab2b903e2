import { Button } from '../controls/Button.tsx';
import { Pending } from '../controls/Empty.tsx';
import { Terms, Words } from '../controls/Prose.tsx';
import { SeverityMark } from '../findings/SeverityMark.tsx';
import { useLive } from '../host.ts';
import { keep } from '../kept.ts';
import { useTask } from '../task/shown-task.ts';

/** What each lane of an audit found, and what that took. */
export function Yield() {
  const { round } = useTask();
  const { value, error } = useLive({ type: 'lanes' });
  if (!value) return <Pending error={error} />;
  return (
    <div className="page spaced">
      <section className="stack tight">
        <h2>Who found what</h2>
        <ul className="checklist wide">
          {value.found.map(({ by, total, findings }) => (
            <li key={by}>
              <strong>{total}</strong>
              <span className={total ? undefined : 'muted'}>{by}</span>
              <div>
                {findings.map(({ id, title, severity }) => (
                  <p key={id} className="row">
                    <SeverityMark severity={severity} />
                    <Button
                      look="link"
                      onClick={() => keep({ tab: 'Findings', selection: { id, round, madeIn: round } })}
                    >
                      <Words text={title} />
                    </Button>
                  </p>
                ))}
                {total > findings.length && <p className="muted">and {total - findings.length} more</p>}
              </div>
            </li>
          ))}
        </ul>
      </section>
      <section className="stack tight">
        <h2>What it took</h2>
        <Terms items={value.facts} />
      </section>
    </div>
  );
}
