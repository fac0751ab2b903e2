/** The inputs that several commands share. */
import * as z from 'zod';
import { Brief } from '../record/brief.ts';
import { Budget } from '../record/budget.ts';
import { ModelChoices } from '../record/model-choice.ts';
import { RepoPath } from '../record/path.ts';

/** A task's id, or a start that only it has. */
export const id = z.string();
export const text = z.string();
export const names = z.array(z.string());
export const flag = z.boolean().optional();
export const budget = Budget.partial().optional();

/** For every command that runs more of a task. */
export const continuation = { id, budget, override: text.optional(), models: ModelChoices.strict().optional() };

export const part = { hunks: names.optional(), files: z.array(RepoPath).optional() };

const bytes = z.custom<Uint8Array>((value) => value instanceof Uint8Array).or(z.undefined());
export const resolutions = z.array(z.strictObject({ path: RepoPath, current: bytes, bytes })).optional();

const AnyBrief = Brief.partial({ goal: true });
export const briefs = {
  fix: Brief.omit({ audit: true }).strict(),
  review: AnyBrief.omit({ agent: true, audit: true }).strict().prefault({}),
  audit: AnyBrief.omit({ agent: true, independentTest: true }).strict().prefault({}),
  any: AnyBrief.strict().prefault({}),
};
