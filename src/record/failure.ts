/** `refused`: we would not or could not do it. `usage`: bad input or configuration. `incomplete`: it broke off. */
export type FailureKind = 'refused' | 'usage' | 'incomplete';

/** An expected failure. The message says what happened, to which file or command, and what to do next. */
export class Failure extends Error {
  readonly kind: FailureKind;
  /** Kebab-case and stable: scripts match on it. */
  readonly code: string;

  constructor(kind: FailureKind, code: string, message: string, options?: ErrorOptions) {
    super(message, options);
    this.name = 'Failure';
    this.kind = kind;
    this.code = code;
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The `code` of a Node system error, such as `ENOENT`. */
export function errnoOf(error: unknown): string | undefined {
  const code: unknown = typeof error === 'object' && error !== null && 'code' in error ? error.code : undefined;
  return typeof code === 'string' ? code : undefined;
}

export function isDiskFull(error: unknown): boolean {
  return ['ENOSPC', 'EDQUOT', 'disk-full'].includes(errnoOf(error) ?? '');
}

/** Whatever was thrown, as a failure. `subject` completes "… broke off". */
export function asFailure(error: unknown, subject: string): Failure {
  if (error instanceof Failure) return error;
  const cause = messageOf(error);
  return isDiskFull(error)
    ? new Failure('incomplete', 'disk-full', `The disk is full (${cause}). Free some space, then try again.`)
    : new Failure('incomplete', 'crashed', `${subject} broke off: ${cause}`);
}
