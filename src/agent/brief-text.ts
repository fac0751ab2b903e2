import type { Brief } from '../record/brief.ts';

/** The person's brief as every agent reads it. */
export function briefText({ goal, scope, protect, securityQuestion }: Brief): string {
  return [
    '# Brief',
    `Goal: ${goal}`,
    scope.length > 0 ? `Only these may change: ${scope.join(', ')}` : 'The scope is the whole repository.',
    protect.length > 0 && `These must not change: ${protect.join(', ')}`,
    securityQuestion && `Security question: ${securityQuestion}`,
  ]
    .filter(Boolean)
    .join('\n');
}
