import { useEffect, useRef, useState } from 'react';
import type { FindingGroup, FindingReply, FindingRow } from '../../src/task/panel/replies.ts';
import { capitalise, dotted, placeText } from '../../src/task/views/text.ts';
import { Badge } from '../controls/Badge.tsx';
import { openPlace } from '../controls/Button.tsx';
import { Pending } from '../controls/Empty.tsx';
import { arrowKeys } from '../controls/focus.ts';
import { FoldButton } from '../controls/Fold.tsx';
import { Icon } from '../controls/Icon.tsx';
import { Paged } from '../controls/Paged.tsx';
import { Words } from '../controls/Prose.tsx';
import { grouped } from '../format.ts';
import { useLive } from '../host.ts';
import { useTask } from '../task/shown-task.ts';
import { SEVERITY_ICONS } from './SeverityMark.tsx';

export interface Selection {
  id: string;
  round: number;
}

interface ListProps {
  selection: Selection | undefined;
  /** Where the selected finding is, so that its group unfolds and its page is drawn. */
  place: FindingReply['place'] | undefined;
  onSelect: (selection: Selection) => void;
}

/** One stop for Tab. The arrow keys move the selection, and Enter opens it in the diff. */
export function FindingList(props: ListProps) {
  return (
    <nav aria-label="Findings" tabIndex={-1} onKeyDown={arrowKeys('button', 'column')}>
      {useTask().groups.map((group) => (
        <Group key={group.name} group={group} {...props} />
      ))}
    </nav>
  );
}

function Group({ group, ...props }: ListProps & { group: FindingGroup }) {
  const { name, total } = group;
  const reach = props.place?.group === name ? props.place.index : undefined;
  const [unfolded, setUnfolded] = useState(name === 'open');
  const [reached, setReached] = useState<number>();
  if (reach !== reached) {
    setReached(reach);
    if (reach !== undefined) setUnfolded(true);
  }
  return (
    <>
      {name !== 'open' && (
        <FoldButton open={unfolded} onToggle={() => setUnfolded(!unfolded)}>
          {grouped(total)} {name.replace('round', 'from round')}
        </FoldButton>
      )}
      {unfolded && (
        <Paged total={total} reach={reach}>
          {(page) => <Page group={group} page={page} {...props} />}
        </Paged>
      )}
    </>
  );
}

function Page({
  group: { name, round },
  page,
  selection,
  place,
  onSelect,
}: ListProps & { group: FindingGroup; page: number }) {
  const { value, error } = useLive({ type: 'findings', group: name, page });
  if (!value) return <Pending error={error} />;
  return value.map((row, index) => {
    const selected = selection?.id === row.id && selection.round === round;
    const stop = selected || (!place && page + index === 0);
    return <Row key={row.id} {...{ row, round, selected, stop }} onSelect={() => onSelect({ id: row.id, round })} />;
  });
}

interface RowProps {
  row: FindingRow;
  round: number;
  selected: boolean;
  /** Tab enters the list here. */
  stop: boolean;
  onSelect: () => void;
}

function Row({ row, round, selected, stop, onSelect }: RowProps) {
  const { id, path, line } = row;
  const button = useRef<HTMLButtonElement>(null);
  useEffect(() => {
    const [element, list] = [button.current!, button.current!.closest('nav')!];
    if (!selected) return;
    // Only the list scrolls: `scrollIntoView` would also move the page, and take the answer out of view.
    const lowest = element.offsetTop + element.offsetHeight - list.clientHeight;
    list.scrollTop = Math.min(Math.max(list.scrollTop, lowest), element.offsetTop);
  }, [selected]);
  const open = () => path !== null && openPlace({ round, path, line, finding: id });
  return (
    <button
      ref={button}
      type="button"
      className="finding"
      aria-current={selected}
      tabIndex={stop ? 0 : -1}
      onFocus={onSelect}
      onClick={onSelect}
      onDoubleClick={open}
      onKeyDown={({ key }) => key === 'Enter' && open()}
    >
      {row.dismissed ? <Icon name="circle-slash" /> : <Icon {...SEVERITY_ICONS[row.severity]} />}
      <span>
        <span className="finding-title">
          <Words text={row.title} />
        </span>{' '}
        <span className="finding-facts">{dotted(capitalise(row.severity), path && placeText(path, line))}</span>{' '}
        <span className="row tight">
          {row.isNew && <Badge>New</Badge>}
          {row.resolved && <Badge tone="good">Resolved</Badge>}
          {row.grade === 'reproduced' && !row.resolved && <Badge tone="bad">Reproduced</Badge>}
          {row.outcome === 'disputed' && <Badge tone="warning">Disputed</Badge>}
          {row.dismissed && <Badge>Dismissed</Badge>}
          {row.confirmed && <Badge>Confirmed</Badge>}
          {row.queued && (
            <Badge>
              <Icon name="reply" /> To send back
            </Badge>
          )}
        </span>
      </span>
    </button>
  );
}
