import type { Tone } from '../../src/task/views/task.ts';

/** A codicon. `name~spin` turns, as in VS Code's own labels. */
export function Icon({ name, tone, label }: { name: string; tone?: Tone; label?: string }) {
  const classes = `codicon codicon-${name.replace('~spin', ' spin')} ${tone ?? ''}`;
  const meaning = label ? { role: 'img', 'aria-label': label, title: label } : { 'aria-hidden': true };
  return <span className={classes} {...meaning} />;
}

const TONE_ICONS: Record<Tone, string> = { good: 'pass', bad: 'error', warning: 'warning', neutral: 'info' };

/** Each tone has a shape of its own, so that none rests on colour. */
export function ToneIcon({ tone }: { tone: Tone }) {
  return <Icon name={TONE_ICONS[tone]} tone={tone} />;
}
