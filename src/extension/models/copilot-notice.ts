import type * as vscode from 'vscode';
import { type Model, ModelFailure } from '../../models/model.ts';
import { choose } from '../notify.ts';

const AGREED = 'copilot-requests-agreed';

let asking: Promise<boolean> | undefined;

async function agrees(state: vscode.Memento): Promise<boolean> {
  const choice = await choose(
    'Copilot counts every step of every agent as a request.',
    "In Copilot's own chat, a prompt is one request however many steps follow. From an extension, each step counts against your plan: expect some tens for a fix or a review. The budget's limits in tool calls and tokens bound them. Its limit in dollars cannot.",
    'Use Copilot',
  );
  if (choice) await state.update(AGREED, true);
  return choice !== undefined;
}

/** Sends nothing to Copilot until the person has heard, once, how its requests are counted. */
export function withCopilotNotice(model: Model, state: vscode.Memento): Model {
  if (!model.id.startsWith('copilot/')) return model;
  let answer: Promise<boolean> | undefined;
  return {
    ...model,
    async respond(request) {
      // The lenses of a round share one question, and so do tasks that start side by side.
      if (state.get(AGREED) || (await (answer ??= asking ??= agrees(state).finally(() => (asking = undefined)))))
        return model.respond(request);
      throw new ModelFailure(
        'consent-refused',
        'Nothing was sent to Copilot. Try again and agree, or set up another model.',
      );
    },
  };
}
