import { Severity } from '../record/finding.ts';

export function worstFirst(a: { severity: Severity }, b: { severity: Severity }): number {
  return Severity.options.indexOf(a.severity) - Severity.options.indexOf(b.severity);
}
