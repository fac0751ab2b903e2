import * as z from 'zod';

export const Verdict = z.enum(['clear', 'blocked', 'incomplete']);
export type Verdict = z.infer<typeof Verdict>;
