import { useEffect, useRef } from 'react';
import { count } from '../../src/record/text.ts';
import type { Message } from '../../src/task/views/conversation.ts';
import { Pending } from '../controls/Empty.tsx';
import { Icon } from '../controls/Icon.tsx';
import { Prose, Words } from '../controls/Prose.tsx';
import { moment } from '../format.ts';
import { useLive } from '../host.ts';
import { Claim } from '../task/Claim.tsx';
import { LiveChanges } from './LiveChanges.tsx';

const ICONS = { person: 'account', agent: 'robot', harness: 'checklist' };

/** All that was said in a task, oldest first, and below it the work that is going on. */
export function Conversation() {
  const { value, error } = useLive({ type: 'conversation' });
  const list = useRef<HTMLOListElement>(null);
  const last = value?.messages.at(-1);
  const own = last?.from === 'person' && value!.messages.length > 1 ? last.seq : undefined;
  useEffect(() => {
    if (own) list.current?.lastElementChild?.scrollIntoView({ block: 'nearest' });
  }, [own]);
  if (!value) return <Pending error={error} />;
  return (
    <div className="page">
      {value.earlier > 0 && <p className="muted">Activity has the {count(value.earlier, 'earlier message')}.</p>}
      <ol ref={list} className="conversation" aria-label="Conversation">
        {value.messages.map((message) => (
          <Said key={message.seq} {...message} />
        ))}
      </ol>
      <LiveChanges />
    </div>
  );
}

function Said({ from, who, label, at, lines, tone, claim }: Message) {
  return (
    <li className={`from-${from}`}>
      <Icon name={ICONS[from]} tone={tone} />
      <div className="stack tight">
        <p title={moment(at)}>
          <strong>{who}</strong>{' '}
          <span className="muted">
            · <Words text={label} />
          </span>
        </p>
        {lines.map((line, index) => (
          <Prose key={index} text={line} />
        ))}
        {claim && <Claim claim={claim} />}
      </div>
    </li>
  );
}
