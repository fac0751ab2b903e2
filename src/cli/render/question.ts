import type { Question } from '../../record/question.ts';

/** Every line of an agent's text is marked, so that none can pass for a line of ours. */
const quoted = (text: string) => text.replace(/^/gm, '  │ ');

export function renderQuestion({ kind, asker, action, detail, rule }: Question): string {
  if (kind === 'overlap') return `${action}\n${rule}`;
  return [
    `The ${asker} asks${kind === 'approval' ? ' for approval' : ''}:`,
    quoted(action),
    ...(detail ? [quoted(`\n${detail}`)] : []),
    `${kind === 'approval' ? 'Rule' : 'Cause'}: ${rule.replaceAll('\n', '\n  ')}`,
  ].join('\n');
}
