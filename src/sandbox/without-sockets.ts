import type { Sandbox } from './sandbox.ts';

/** A seccomp filter refuses every Unix socket. The status says so, since a cached run with sockets says nothing of one without. */
export function withoutSockets(sandbox: Sandbox): Sandbox {
  return {
    ...sandbox,
    status: { ...sandbox.status, unixSockets: false },
    run: (request) => sandbox.run({ ...request, unixSockets: false }),
  };
}
