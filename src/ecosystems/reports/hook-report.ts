import * as z from 'zod';
import { splitLines } from '../../record/text.ts';
import { type Format, Title } from './format.ts';

const END = '"end"';

const Line = z.object({
  file: z.string().optional(),
  source: z.string().optional(),
  titles: z.array(Title),
  outcome: z.enum(['passed', 'failed', 'skipped']),
  group: z.boolean().optional(),
  cannotLoad: z.boolean().optional(),
  message: z.string().optional(),
  /** Tests of one name are told apart by their order. A runner that shuffles them says which it would be. */
  order: z.number().default(0),
});

/** The report of a hook that listens to its runner: a line of JSON as each test ends, and one more at the end. */
export function hookReport(id: string): Format {
  return {
    id,
    isFinished: (text) => splitLines(text).includes(END),
    readReport: (text) =>
      splitLines(text)
        .filter((line) => line !== END)
        .map((line) => Line.parse(JSON.parse(line)))
        .toSorted((a, b) => a.order - b.order),
  };
}
