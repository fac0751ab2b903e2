import { type Command, InvalidArgumentError, Option } from 'commander';
import { Budget } from '../record/budget.ts';

/** What every command that runs a round takes. */
export interface RoundOptions {
  budget?: Partial<Budget>;
  trustPolicy?: string;
  approve?: string[];
  /** Only for the commands that start or resume an audit. */
  approvePlan?: boolean;
  wait?: boolean;
}

export function repeatable(flags: string, description: string): Option {
  return new Option(flags, `${description} (repeatable)`).argParser<string[] | undefined>((value, earlier) => [
    ...(earlier ?? []),
    value,
  ]);
}

export function between(least: number, most: number): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
    throw new InvalidArgumentError(`Give a whole number from ${least} to ${most}.`);
  };
}

function parseLimit(text: string, earlier: Partial<Budget> = {}): Partial<Budget> {
  const [key = '', amount = ''] = text.split('=');
  const limit = Budget.partial().safeParse({ [key]: amount.trim() ? Number(amount) : Number.NaN }).data;
  if (limit) return { ...earlier, ...limit };
  throw new InvalidArgumentError(`Write KEY=NUMBER, where KEY is one of ${Budget.keyof().options.join(', ')}.`);
}

export function withRoundOptions(command: Command): Command {
  return command
    .option(
      '--budget <key=number>',
      'a limit for the whole task: usd, tokens, minutes, toolCalls or commands (repeatable)',
      parseLimit,
    )
    .option('--trust-policy <hash>', 'consent to a policy that widens the defaults')
    .addOption(repeatable('--approve <action>', 'approve an action beforehand, spelled as its question spells it'))
    .option('--wait', 'wait for a task whose scope overlaps, rather than go on beside it');
}
