import { Failure } from '../../record/failure.ts';
import type { Redacted } from '../../record/text.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { redactorFor } from '../rules/secrets.ts';

const LONGEST_REMARK = 20_000;

/** `what` completes "The … is longer". */
export function requireLength(text: string, what: string, longest = LONGEST_REMARK): void {
  if (text.length <= longest) return;
  const limit = longest.toLocaleString('en');
  throw new Failure('usage', 'too-long', `The ${what} is longer than ${limit} characters. Shorten it.`);
}

/** What a person typed, fit to store. Undefined if it is blank. */
export async function optionalText(
  workspace: Workspace,
  text: string | undefined,
  what: string,
  longest?: number,
): Promise<Redacted | undefined> {
  requireLength(text ?? '', what, longest);
  // The commands that the terminal suggests hold this word, and get pasted.
  if (text === 'REASON') throw new Failure('usage', 'no-reason', 'Write your own reason in place of REASON.');
  return text?.trim() ? (await redactorFor(workspace)).text(text.trim()) : undefined;
}

export async function requiredText(
  workspace: Workspace,
  text: string,
  what: string,
  longest?: number,
): Promise<Redacted> {
  const words = await optionalText(workspace, text, what, longest);
  if (words === undefined) throw new Failure('usage', 'empty-text', `The ${what} is empty. Write something.`);
  return words;
}

/** `act` completes "Give a reason for …". */
export async function reasonFor(workspace: Workspace, act: string, text: string): Promise<Redacted> {
  const reason = await optionalText(workspace, text, 'reason');
  if (reason === undefined) throw new Failure('usage', 'no-reason', `Give a reason for ${act}. It goes in the record.`);
  return reason;
}
