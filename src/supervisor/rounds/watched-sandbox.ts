import { noteEffect, type Session } from '../../agent/session.ts';
import type { Sandbox } from '../../sandbox/sandbox.ts';
import { SOCKET_REFUSED } from '../../sandbox/sockets.ts';
import { notice } from './context.ts';

const SOCKET_ADVICE = `The sandbox refused a command a Unix socket, which tools such as tsx and Python's multiprocessing need. To allow that, take "unixSockets": false out of the policy.`;
const CARRIED = 1000;

/** The round's sandbox. It records the hosts that checks and set-up reach, and explains a refusal that looks like a bug. */
export function watchedSandbox(sandbox: Sandbox, session: Session): Sandbox {
  let advised = !sandbox.status.sandboxed || sandbox.status.unixSockets !== false;
  return {
    ...sandbox,
    run(request) {
      let recent = '';
      return sandbox.run({
        onHost: (host) => noteEffect(session, { kind: 'network', detail: `${host}, reached by ${request.command}` }),
        ...request,
        async onOutput(text) {
          await request.onOutput(text);
          recent = recent.slice(-CARRIED) + text;
          if (advised || !recent.includes('not permitted') || !SOCKET_REFUSED.test(recent)) return;
          advised = true;
          await notice(session, SOCKET_ADVICE);
        },
      });
    },
  };
}
