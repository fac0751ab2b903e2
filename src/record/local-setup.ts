import * as z from 'zod';
import { displayPath } from './path.ts';
import { isOldFailure } from './known-failures.ts';
import { KnownFailure, Remedy } from './remedy.ts';
import type { Task } from './task.ts';

/** What one person has set up for one checkout. It is kept in the state folder, so there is nothing to commit. */
export const LocalSetup = z.object({
  allowed: z.array(Remedy).default([]),
  /** Commands that replace the detected checks. */
  checks: z.array(z.string()).default([]),
  /** A command that prepares each fresh copy, after the policy's. */
  setup: z.string().optional(),
  known: z.array(KnownFailure).default([]),
});
export type LocalSetup = z.infer<typeof LocalSetup>;

/** One part of a local set-up. `name` is what takes it back. */
export interface LocalEntry {
  kind: Remedy['kind'] | 'check' | 'setup' | 'known';
  name: string;
  detail?: string;
}

export function valueOf(remedy: Remedy): string {
  switch (remedy.kind) {
    case 'variable':
      return remedy.name;
    case 'file':
      return remedy.path;
    case 'host':
      return remedy.host;
    case 'port':
      return String(remedy.port);
  }
}

/** Completes "Let checks …". */
export function remedyText(remedy: Remedy): string {
  const verb = { variable: 'have the variable', file: 'read', host: 'reach', port: 'reach local port' }[remedy.kind];
  return `${verb} ${displayPath(valueOf(remedy))}`;
}

export function entriesOf({ allowed, checks, setup, known }: LocalSetup): LocalEntry[] {
  return [
    ...checks.map((name) => ({ kind: 'check' as const, name })),
    ...(setup === undefined ? [] : [{ kind: 'setup' as const, name: setup }]),
    ...allowed.map((remedy) => ({ kind: remedy.kind, name: valueOf(remedy) })),
    ...known.map(({ test, reason, cause }) => ({
      kind: 'known' as const,
      name: test,
      detail: cause ? `${reason} (${cause})` : reason,
    })),
  ];
}

type Judged = Pick<Task, 'report' | 'state' | 'bundle'>;

const undecidedResults = ({ state, bundle, report }: Judged) =>
  !bundle && ['awaiting-decision', 'rolled-back'].includes(state) ? (report?.results ?? []) : [];

/** What the checks of an undecided task lack, where the person can give it. A mark takes no remedy away. */
export function remediesOf(task: Judged & Pick<Task, 'verdict'>): Remedy[] {
  const causes = undecidedResults(task)
    .filter(({ tests }) => task.verdict !== 'clear' || tests.some(({ known }) => known))
    .flatMap((result) => result.causes ?? []);
  const remedies = causes.flatMap(({ remedy }) => remedy ?? []);
  return [...new Map(remedies.map((remedy) => [JSON.stringify(remedy), remedy])).values()];
}

/** The failures of an undecided task that the base has too, and that nobody has marked as known. */
export function unmarkedFailures(task: Judged): Omit<KnownFailure, 'reason' | 'by'>[] {
  return undecidedResults(task).flatMap(({ id, tests }) =>
    tests.flatMap((test) =>
      isOldFailure(test) && !test.known && test.failure !== undefined
        ? { check: id, test: test.name, failure: test.failure, ...(test.cause && { cause: test.cause }) }
        : [],
    ),
  );
}
