import { useEffect, useState } from 'react';
import { formatUsd } from '../../src/record/budget.ts';
import type { SummaryItem } from '../../src/task/panel/replies.ts';
import { dotted } from '../../src/task/views/text.ts';
import { isRunning } from '../../src/record/task.ts';
import { Badge } from '../controls/Badge.tsx';
import { FoldButton } from '../controls/Fold.tsx';
import { Icon, ToneIcon } from '../controls/Icon.tsx';
import { Terms, Words } from '../controls/Prose.tsx';
import { duration, literal } from '../format.ts';
import { keep } from '../kept.ts';
import { useTask } from './shown-task.ts';
import { originText } from '../../src/task/views/task.ts';
import { keysOn } from '../../src/task/panel/keys.ts';

const KEYS = keysOn(navigator.userAgent.includes('Macintosh'));

export function Header() {
  const task = useTask();
  const { status, cost, budget, totals } = task;
  const [unfolded, unfold] = useState<'Details' | 'Keys'>();
  const paid = !task.replay && task.lanes.some(({ model }) => model !== null);
  const seconds = useSeconds();
  const facts = dotted(
    paid && (cost.usd === null ? 'Price unknown' : `${formatUsd(cost.usd)} of ${formatUsd(budget.usd)}`),
    !task.bundle && duration(seconds),
    task.round > 1 && `Round ${task.round}, ${originText(task)}`,
    !task.audit && totals.files > 1 && !isRunning(task) && `${totals.viewed} of ${totals.files} files viewed`,
  );
  return (
    <header>
      <h1>
        <Words text={task.title} />
      </h1>
      <div className="row">
        <span role="status" className={`status ${status.tone}`}>
          <Icon name={status.icon} tone={status.tone} />
          {status.label}
        </span>
        {task.stale && !task.decided && <Badge tone="warning">Stale</Badge>}
        {task.bundle && <Badge tone="warning">Bundle</Badge>}
        {task.replay && (
          <Badge title="The model's turns are scripted. The sandbox, the checks and the evidence are live.">
            Replay
          </Badge>
        )}
        {task.modelFree && <Badge title="No model read this change. Only the rules ran.">Model-free</Badge>}
        {task.sandbox?.sandboxed === false && <Badge tone="warning">Not sandboxed</Badge>}
        {task.incident && <Badge tone="bad">Incident</Badge>}
        <span className="muted">{facts}</span>
        {(['Details', 'Keys'] as const).map((name) => (
          <FoldButton key={name} open={unfolded === name} onToggle={() => unfold(unfolded === name ? undefined : name)}>
            {name}
          </FoldButton>
        ))}
      </div>
      {unfolded === 'Details' && <Details />}
      {unfolded === 'Keys' && <Terms items={KEYS.map(({ text, does }) => ({ label: text, text: does }))} />}
    </header>
  );
}

function Details() {
  const { brief, facts, sandbox, bundle, oneModel, replay } = useTask();
  const more = [
    sandbox?.sandboxed && { label: 'Commands', text: bundle ? 'Sandboxed there' : 'Sandboxed' },
    oneModel && !replay && { label: 'Models', text: `Every agent used ${oneModel}, so their mistakes may be alike.` },
  ];
  return (
    <>
      {facts.length > 0 && (
        <div className="answer">
          {facts.map((fact) => (
            <Tile key={fact.label} fact={fact} />
          ))}
        </div>
      )}
      <Terms items={[...brief, ...more.flatMap((term) => term || [])]} />
    </>
  );
}

function Tile({ fact: { label, headline, tone, details, tab } }: { fact: SummaryItem }) {
  const detail = details.join(' · ');
  return (
    <button type="button" className="tile" title={literal(detail)} onClick={() => keep({ tab })}>
      <span className="tile-head">
        <span className="muted">{label}</span>{' '}
        <strong>
          {tone !== 'neutral' && <ToneIcon tone={tone} />} {headline}
        </strong>
      </span>{' '}
      <span className="muted small clamped">
        <Words text={detail} />
      </span>
    </button>
  );
}

/** The ledger knows the time up to its last event. A running task's clock goes on from there. */
function useSeconds(): number {
  const task = useTask();
  const running = isRunning(task);
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const timer = running ? setInterval(() => setNow(Date.now()), 1000) : undefined;
    return () => clearInterval(timer);
  }, [running]);
  return running ? Math.round(task.seconds + Math.max(0, now - Date.parse(task.updatedAt)) / 1000) : task.seconds;
}
