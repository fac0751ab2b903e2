import { useEffectEvent, useLayoutEffect } from 'react';
import { isRunning } from '../../src/record/task.ts';
import { count } from '../../src/record/text.ts';
import { Button } from '../controls/Button.tsx';
import { Empty, Pending } from '../controls/Empty.tsx';
import { showTabStart } from '../controls/focus.ts';
import { send, useLive } from '../host.ts';
import { keep, useKept } from '../kept.ts';
import { useTask } from '../task/shown-task.ts';
import { FindingDetail } from './FindingDetail.tsx';
import { FindingList, type Selection } from './FindingList.tsx';

/** As in findings.css. */
const STACKED = '(max-width: 720px)';

export function Findings() {
  const task = useTask();
  const kept = useKept('selection');
  const chosen = kept?.madeIn === task.round ? kept : undefined;
  const query = { type: 'finding', id: chosen?.id ?? null, round: chosen?.round ?? task.round } as const;
  const { value: shown, error, behind } = useLive(task.groups.length ? query : undefined);
  // Where the evidence is below the list, a new choice scrolls the header away to make room for it.
  const showing = shown && `${shown.place.round} ${shown.finding.id}`;
  const makeRoom = useEffectEvent(() => showTabStart(chosen !== undefined && matchMedia(STACKED).matches));
  useLayoutEffect(() => makeRoom(), [showing]);
  if (!task.groups.length) return <NoFindings />;

  const selection = chosen ?? (shown ? { id: shown.finding.id, round: shown.place.round } : undefined);
  const select = ({ id, round }: Selection) => {
    if (id === chosen?.id && round === chosen.round) return;
    keep({ tab: 'Findings', selection: { id, round, madeIn: task.round } });
    if (round === task.round) send({ type: 'selected', finding: id });
  };
  // Working on the finding that was shown by default pins it, so that a decision does not swap it for the next.
  const pin = () => !chosen && selection && keep({ tab: 'Findings', selection: { ...selection, madeIn: task.round } });
  return (
    <div className="findings">
      <FindingList selection={selection} place={shown?.place} onSelect={select} />
      <div className="evidence" aria-busy={behind} tabIndex={-1} onFocus={pin} key={showing}>
        {shown ? <FindingDetail {...shown} /> : shown === null ? <NoFindings /> : <Pending error={error} />}
      </div>
    </div>
  );
}

function NoFindings() {
  const task = useTask();
  const { lenses, lensesDone } = task.totals;
  if (task.groups.some(({ name }) => name === 'open')) return <Empty icon="list-selection" title="Select a finding" />;
  if (isRunning(task)) {
    return (
      <Empty icon="search" title="No findings yet">
        They appear here as each lens finishes.
      </Empty>
    );
  }
  if (!lensesDone) return <Empty icon="circle-slash" title="Nothing was reviewed" />;
  const whole = lensesDone === lenses && !task.totals.gaps;
  const action = <Button onClick={() => keep({ tab: 'Inspection' })}>See What Was Read</Button>;
  return (
    <Empty icon={whole ? 'pass' : 'warning'} tone={whole ? 'good' : 'warning'} title="No open findings" action={action}>
      {lensesDone} of {count(lenses, 'lens', 'lenses')} finished{whole ? '.' : ', and the review has gaps.'}
    </Empty>
  );
}
