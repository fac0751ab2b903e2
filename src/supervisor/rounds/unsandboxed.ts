import type { Session } from '../../agent/session.ts';
import { Failure } from '../../record/failure.ts';
import type { Sandbox } from '../../sandbox/sandbox.ts';

const ACTION = 'run without a sandbox';

/** With no sandbox, a check runs code that nobody may have read, with all the person's rights. */
export async function requireConsent({ status }: Sandbox, session: Session): Promise<void> {
  if (status.sandboxed) return;
  const rule = `No sandbox can start here. ${status.reason} Without one, checks run the change's code with all your rights, before you have read it. It could read your files and your model's key.`;
  const choices = [
    { choice: 'always' as const, label: 'Always in this workspace' },
    { choice: 'task' as const, label: 'For this task' },
    { choice: 'deny' as const, label: 'Do not run it' },
  ];
  const { choice } = await session.ask({ kind: 'approval', asker: 'harness', action: ACTION, rule, choices });
  if (choice !== 'deny') return;
  const message = `No sandbox can start here, so nothing ran. Mend that, as \`countersign doctor\` says, or approve it: --approve "${ACTION}"`;
  throw new Failure('incomplete', 'not-sandboxed', message);
}
