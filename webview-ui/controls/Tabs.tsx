import { type ReactNode, useLayoutEffect } from 'react';
import type { Tone } from '../../src/task/views/task.ts';
import { grouped } from '../format.ts';
import { arrowKeys, showTabStart } from './focus.ts';
import { Icon } from './Icon.tsx';

export interface Tab<Name> {
  name: Name;
  count?: number;
  /** Something in it wants attention. */
  flag?: { tone: Tone; label: string } | false;
  body: ReactNode;
}

export function Tabs<Name extends string>(props: { tabs: Tab<Name>[]; current: Name; onSelect: (name: Name) => void }) {
  const { tabs, current, onSelect } = props;
  useLayoutEffect(() => showTabStart(), [current]);
  return (
    <>
      <div role="tablist" aria-label="Sections" onKeyDown={arrowKeys('[role=tab]', 'row')}>
        {tabs.map(({ name, count, flag }) => (
          <button
            key={name}
            type="button"
            role="tab"
            aria-selected={name === current}
            aria-controls="tabpanel"
            tabIndex={name === current ? 0 : -1}
            onFocus={() => name !== current && onSelect(name)}
            onClick={() => onSelect(name)}
          >
            {name}
            {count ? <span className="count">{grouped(count)}</span> : null}
            {flag && <Icon name={flag.tone === 'bad' ? 'error' : 'warning'} {...flag} />}
          </button>
        ))}
      </div>
      <div role="tabpanel" id="tabpanel" aria-label={current} tabIndex={-1}>
        {tabs.find(({ name }) => name === current)?.body}
      </div>
    </>
  );
}
