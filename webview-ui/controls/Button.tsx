import type { ComponentProps } from 'react';
import type { Side } from '../../src/record/change.ts';
import type { PanelRequest } from '../../src/task/panel/messages.ts';
import { placeText } from '../../src/task/views/text.ts';
import { send, useRequest } from '../host.ts';
import { Icon } from './Icon.tsx';

interface ButtonProps extends ComponentProps<'button'> {
  look?: 'primary' | 'secondary' | 'link' | 'icon';
  icon?: string;
  busy?: boolean;
}

/** One that cannot be used stays focusable, so that the keyboard does not lose its place. */
export function Button({ look = 'secondary', icon, busy, disabled, onClick, children, ...rest }: ButtonProps) {
  const idle = !busy && !disabled;
  return (
    <button
      type="button"
      className={look}
      aria-disabled={!idle || undefined}
      onClick={idle ? onClick : undefined}
      {...rest}
    >
      {(busy || icon) && <Icon name={busy ? 'loading~spin' : icon!} />}
      {children}
    </button>
  );
}

export function IconButton({ label, ...rest }: ButtonProps & { label: string; icon: string }) {
  return <Button look="icon" aria-label={label} title={label} {...rest} />;
}

/** Sends its request, and takes no second click until that is answered. */
export function RequestButton({ request, ...rest }: ButtonProps & { request: PanelRequest }) {
  const { busy, error, run } = useRequest();
  return (
    <>
      <Button busy={busy} onClick={() => void run(request)} {...rest} />
      <Refusal message={error} />
    </>
  );
}

export function Refusal({ message }: { message: string | undefined }) {
  if (!message) return null;
  return (
    <p role="alert" className="refusal">
      <Icon name="error" tone="bad" /> {message}
    </p>
  );
}

interface Place {
  round: number;
  path: string;
  line?: number | null;
  side?: Side;
  finding?: string;
}

export function openPlace({ round, path, line, side = 'result', finding }: Place): void {
  send({ type: 'open', round, path, side, line: line || null, finding });
}

/** A place in a round's trees, which opens in the editor. */
export function Location(place: Place) {
  return (
    <Button look="link" title="Open in the editor" onClick={() => openPlace(place)}>
      {placeText(place.path, place.line)}
    </Button>
  );
}
