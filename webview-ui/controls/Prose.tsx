import { Fragment } from 'react';
import type { Term } from '../../src/task/panel/replies.ts';
import { literal } from '../format.ts';

/** Words of a model, a person or a repository. Backticks set code in its typeface, and nothing else is markup. */
export function Words({ text }: { text: string }) {
  return literal(text)
    .split(/(?<!`)`([^`\n]+)`(?!`)/)
    .map((part, index) => (index % 2 ? <code key={index}>{part}</code> : part));
}

export function Prose({ text, muted }: { text: string; muted?: boolean }) {
  if (!text) return null;
  return (
    <p className={muted ? 'prose muted' : 'prose'}>
      <Words text={text} />
    </p>
  );
}

export function Sentences({ items, muted }: { items: string[]; muted?: boolean }) {
  if (items.length < 2) return <Prose text={items[0] ?? ''} muted={muted} />;
  return (
    <ul className={muted ? 'sentences muted' : 'sentences'}>
      {items.map((text, index) => (
        <li key={index}>
          <Words text={text} />
        </li>
      ))}
    </ul>
  );
}

export function Terms({ items }: { items: Term[] }) {
  return (
    <dl>
      {items.map(({ label, text }) => (
        <Fragment key={label}>
          <dt>{label}</dt>
          <dd className="prose">{literal(text)}</dd>
        </Fragment>
      ))}
    </dl>
  );
}
