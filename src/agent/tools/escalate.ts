import * as z from 'zod';
import { judgePath } from '../../policy/judge.ts';
import type { RepoPath } from '../../record/path.ts';
import { defineTool, type Tool } from '../tool.ts';
import { repoPathOf } from './repo-path.ts';

const CAUSES = {
  scope: 'It needs more scope',
  conflict: 'Its instructions conflict',
  blocked: 'It cannot go on',
};

export interface Escalation {
  /** Whether a person can answer now. */
  attended: boolean;
  /** Adds files to the brief's scope. */
  widenScope(paths: RepoPath[]): Promise<void>;
}

export function escalateTool(escalation: Escalation): Tool {
  return defineTool({
    name: 'escalate',
    description:
      'Ask the person, and wait: when you need files outside the scope, your instructions conflict, or you cannot go on.',
    input: z.object({
      cause: z.enum(['scope', 'conflict', 'blocked']),
      question: z.string(),
      paths: z.array(z.string()).default([]).describe('For scope: the files that you need to change.'),
    }),
    summary: ({ question }) => question,
    async run({ cause, question, paths: spelled }, { id, role, session }) {
      // The person can widen their own brief, but not the policy.
      const wanted = spelled
        .map(repoPathOf)
        .filter(Boolean)
        .map((path) => ({ path, ...judgePath(session.policy, role, 'write', path) }));
      const paths = wanted.filter((one) => one.cause === 'outside-scope').map(({ path }) => path);
      const closed = wanted
        .filter((one) => one.cause && one.cause !== 'outside-scope')
        .map((one) => `No answer opens ${one.path}: ${one.rule}.`);
      const rule = CAUSES[cause] + (paths.length ? `: ${paths.join(', ')}` : '');
      const detail = closed.join('\n') || undefined;
      if (!escalation.attended) {
        return { text: 'Nobody can answer now.', end: { exit: 'gave-up', message: `${rule}. It asks: ${question}` } };
      }
      const choices = [
        ...(paths.length ? [{ choice: 'task' as const, label: 'Add these files to the scope' }] : []),
        { choice: 'once' as const, label: 'Reply' },
        { choice: 'deny' as const, label: 'Tell it to finish' },
      ];
      const { choice, text } = await session.meter.untimed(() =>
        session.ask({ kind: 'escalation', cause, asker: id, action: question, detail, rule, choices }),
      );
      const words = [text && `The person says: ${text}`, ...closed].map((said) => said && ` ${said}`).join('');
      if (choice === 'deny') return `Call finish now, and say what is left undone.${words}`;
      if (choice === 'once') return `The scope is unchanged.${words}`;
      await escalation.widenScope(paths);
      return `You may now also change ${paths.join(', ')}.${words}`;
    },
  });
}
