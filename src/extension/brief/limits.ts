import type { Budget } from '../../record/budget.ts';
import { askText } from '../notify.ts';

/** Undefined if the person cancels. */
export async function askLimit(
  key: keyof Budget,
  { above = -1, value, ...words }: { title: string; prompt: string; value: number; above?: number },
): Promise<number | undefined> {
  const whole = key !== 'usd' && key !== 'minutes';
  const validate = (text: string) => {
    if (!(whole ? /^\d+$/ : /^\d*\.?\d+$/).test(text)) return `Give a ${whole ? 'whole ' : ''}number.`;
    return Number(text) > above ? undefined : `Give a number above ${above}.`;
  };
  const amount = await askText({ ...words, value: String(value), required: 'Give an amount.', validate });
  return amount ? Number(amount) : undefined;
}
