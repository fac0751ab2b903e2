import type { PlanEdit } from '../record/audit.ts';
import { Failure } from '../record/failure.ts';
import type { Choice } from '../record/question.ts';
import type { Api } from '../api/client.ts';
import { planText } from './render/audit.ts';
import { choose, prompt, tell } from './terminal.ts';

const EDITS = `Edit the plan, a line at a time. An empty line ends the editing.
  add LENS GLOB      remove LENS GLOB      drop LENS      skip GLOB      explorers NUMBER`;

function parseEdit(line: string): PlanEdit {
  const [, verb, rest = ''] = /^(\S+)\s*(.*)$/.exec(line) ?? [];
  const [, lens = '', pattern] = /^(\S+)[\s=]+(.+)$/.exec(rest) ?? [];
  if ((verb === 'add' || verb === 'remove') && pattern) return { [verb]: [{ lens, pattern }] };
  if ((verb === 'drop' || verb === 'skip') && rest) return { [verb]: [rest] };
  if (verb === 'explorers' && /^\d+$/.test(rest)) return { explorers: Number(rest) };
  throw new Failure('usage', 'bad-plan-edit', EDITS);
}

/** Shows an audit's plan until the person approves it or puts it off. Undefined if they give no answer. */
export async function askAboutPlan(api: Api, id: string, cancelSignal: AbortSignal): Promise<Choice | undefined> {
  for (;;) {
    const picked = await choose(
      planText(await api.show({ id })),
      ['Approve the plan', 'Edit it', 'Not now'],
      cancelSignal,
    );
    if (picked !== 1) return picked === undefined ? undefined : picked ? 'deny' : 'once';
    tell(EDITS);
    for (let line; (line = await prompt('> ', cancelSignal));) {
      try {
        await api.editPlan({ id, ...parseEdit(line) });
      } catch (error) {
        if (!(error instanceof Failure)) throw error;
        tell(error.message);
      }
    }
    if (cancelSignal.aborted) return undefined;
  }
}
