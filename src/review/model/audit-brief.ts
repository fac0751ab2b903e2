import type { Role } from '../../record/agent.ts';
import type { Audit } from '../../record/audit.ts';
import type { Brief } from '../../record/brief.ts';

/** They go into the ledger with the map, and each challenger reads them from there. */
export const CRITERIA = [
  'Upheld: an outsider or ordinary use can cause the trigger, and every step to the effect is in the code.',
  'Disputed: the code shows a guard, an unreachable trigger or a harmless effect.',
  'Undecided: it turns on something outside the repository.',
  'Reproduced: a test of the right behaviour fails by assertion, twice, and alters nothing.',
  "Only cited code counts. A fault's age, its finder and the number who agree do not.",
];

/** The brief as an agent of an audit reads it. */
export function auditBrief({ goal, scope, securityQuestion }: Brief, { arbiter }: Audit, role: Role): string {
  const criteria = role === 'challenger' ? arbiter?.criteria : undefined;
  return [
    '# Brief',
    `Goal: ${goal}`,
    'This is an audit of existing code. There is no change and no diff, and base and result are one tree.',
    scope.length > 0 && `Scope: ${scope.join(', ')}`,
    securityQuestion && `Security question: ${securityQuestion}`,
    criteria && `\n# Criteria, fixed before the audit began\n${criteria.map((one) => `- ${one}`).join('\n')}`,
  ]
    .filter(Boolean)
    .join('\n');
}
