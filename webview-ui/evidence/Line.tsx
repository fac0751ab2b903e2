import type { DiffLine } from '../../src/record/change.ts';
import { literal } from '../format.ts';

const SIGNS = { context: ' ', added: '+', removed: '−' };

export function Line(props: { numbers: (number | null)[]; text: string; kind?: DiffLine['kind']; lit?: boolean }) {
  const { numbers, text, kind = 'context', lit = false } = props;
  return (
    <div className={`line ${kind} ${lit ? 'lit' : ''}`}>
      {numbers.map((number, index) => (
        <span className="line-number" key={index}>
          {number}
        </span>
      ))}
      <span className="line-sign">{SIGNS[kind]}</span>
      {lit ? <mark>{literal(text)}</mark> : <span>{literal(text)}</span>}
    </div>
  );
}
