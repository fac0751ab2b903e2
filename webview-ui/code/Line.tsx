import type { KeyboardEvent } from 'react';
import type { DiffLine } from '../../src/record/change.ts';
import { literal } from '../format.ts';
import type { Token } from './tokens.ts';

const SIGNS = { context: '', added: '+', removed: '−' };

/** A link in a log wraps with its line, which a button cannot. */
const onEnter = (open: () => void) => (event: KeyboardEvent) => event.key === 'Enter' && open();

interface LineProps {
  /** The last is the number by which the line is scrolled to. */
  numbers: (number | null)[];
  tokens: Token[];
  /** Unset outside a diff. */
  kind?: DiffLine['kind'];
  /** A finding cites it. */
  lit?: boolean;
  /** The search is at it. */
  found?: boolean;
  /** No test ran it. */
  unrun?: boolean;
}

export function Line({ numbers, tokens, kind, lit, found, unrun }: LineProps) {
  const Text = lit ? 'mark' : 'span';
  return (
    <div
      className={['line', kind, lit && 'lit', found && 'found', unrun && 'unrun'].filter(Boolean).join(' ')}
      data-line={numbers.at(-1)}
    >
      {numbers.map((number, index) => (
        <span className="line-number" key={index}>
          {number}
        </span>
      ))}
      <span className="line-sign" {...(kind && kind !== 'context' && { role: 'img', 'aria-label': kind })}>
        {kind && SIGNS[kind]}
      </span>
      <Text className="line-text">
        {tokens.map(({ text, open, ...look }, index) => {
          if (!look.className) return literal(text);
          const link = open && { role: 'link', tabIndex: 0, onClick: open, onKeyDown: onEnter(open) };
          return (
            <span key={index} {...look} {...link}>
              {literal(text)}
            </span>
          );
        })}
      </Text>
      {unrun && <span className="line-remark">never ran</span>}
    </div>
  );
}
