import type { KeyboardEvent, ReactNode } from 'react';
import type { Side } from '../src/record/change.ts';
import type { Tone } from '../src/record/panel.ts';
import { displayPath } from '../src/record/path.ts';
import { send } from './host.ts';

/** A codicon. `name~spin` turns, as in VS Code's own labels. */
export function Icon({ name, tone, label }: { name: string; tone?: Tone; label?: string }) {
  const classes = `codicon codicon-${name.replace('~spin', ' spin')} ${tone ?? ''}`;
  return <span className={classes} {...(label ? { role: 'img', 'aria-label': label } : { 'aria-hidden': true })} />;
}

export function Badge({ tone = 'neutral', title, children }: { tone?: Tone; title?: string; children: ReactNode }) {
  return (
    <span className={`badge ${tone}`} title={title}>
      {children}
    </span>
  );
}

interface ButtonProps {
  look?: 'primary' | 'secondary' | 'link';
  disabled?: boolean;
  onClick: () => void;
  children: ReactNode;
}

export function Button({ look = 'secondary', ...props }: ButtonProps) {
  return <button type="button" className={look} {...props} />;
}

/** A place in a round's trees, which opens in the editor. */
export function Location(props: { round: number; path: string; line?: number | null; side?: Side }) {
  const { round, path, line = null, side = 'result' } = props;
  return (
    <Button look="link" onClick={() => send({ type: 'open', round, path, side, line: line || null })}>
      {displayPath(path)}
      {line ? `:${line}` : ''}
    </Button>
  );
}

export function Banner(props: { tone: Tone; icon: string; title: ReactNode; children?: ReactNode }) {
  return (
    <section className={`banner ${props.tone}`}>
      <Icon name={props.icon} tone={props.tone} />
      <div>
        <p className="banner-title">{props.title}</p>
        {props.children}
      </div>
    </section>
  );
}

export function Sentences({ items }: { items: ReactNode[] }) {
  if (!items.length) return null;
  return (
    <ul className="sentences">
      {items.map((item, index) => (
        <li key={index}>{item}</li>
      ))}
    </ul>
  );
}

export function Empty({ icon, title, children }: { icon: string; title: string; children?: ReactNode }) {
  return (
    <div className="empty">
      <Icon name={icon} />
      <h2>{title}</h2>
      {children && <p>{children}</p>}
    </div>
  );
}

/** Arrow keys, Home and End move the focus among the elements of a list that match `selector`. */
export function moveFocus(event: KeyboardEvent<HTMLElement>, selector: string, [back, forth]: [string, string]): void {
  const items = [...event.currentTarget.querySelectorAll<HTMLElement>(selector)].filter((item) =>
    item.checkVisibility(),
  );
  const at = items.findIndex((item) => item === event.target);
  const to = { [back]: at - 1, [forth]: at + 1, Home: 0, End: items.length - 1 }[event.key];
  if (at < 0 || to === undefined) return;
  event.preventDefault();
  items[to]?.focus();
}
