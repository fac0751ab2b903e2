import { Fragment } from 'react';
import { useLinks } from '../code/places.ts';
import { Words } from './Prose.tsx';

/** A reviewer's words, in which a mention such as `src/cart.js:41` opens that line. */
export function LinkedProse({ text, round }: { text: string; round: number }) {
  const links = useLinks([text], round, null)(text);
  // A link stands in for the backticks that were around it.
  const bounds = links.map(({ span: [start, end] }) =>
    text[start - 1] === '`' && text[end] === '`' ? [start - 1, end + 1] : [start, end],
  );
  return (
    <p className="prose">
      {links.map(({ span, open }, index) => (
        <Fragment key={span[0]}>
          <Words text={text.slice(bounds[index - 1]?.[1], bounds[index]![0])} />
          <button type="button" className="link" onClick={open}>
            {text.slice(...span)}
          </button>
        </Fragment>
      ))}
      <Words text={text.slice(bounds.at(-1)?.[1])} />
    </p>
  );
}
