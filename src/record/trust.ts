import * as z from 'zod';

/** How one lens on one model has fared in this workspace. */
export const LensRecord = z.object({
  lens: z.string(),
  /** Null for a model-free lens. */
  model: z.string().nullable(),
  raised: z.int(),
  confirmed: z.int(),
  dismissed: z.int(),
  reproduced: z.int(),
  unsupported: z.int(),
  /** Those that another lens raised too. */
  shared: z.int(),
});
export type LensRecord = z.infer<typeof LensRecord>;

export function recordText({ raised, confirmed, dismissed, reproduced, unsupported }: LensRecord): string {
  return `${raised} raised, ${confirmed} confirmed, ${dismissed} dismissed, ${reproduced} reproduced, ${unsupported} unsupported`;
}

/** How far a round's reviewers are apart from each other and from the implementer. */
export interface Independence {
  /** The model of every agent, if several roles worked and all used the same. Their errors may then be alike. */
  oneModel: string | null;
  /** Findings that have evidence, and how many of them more than one lens raised. */
  findings: number;
  shared: number;
  pairs: { lenses: [string, string]; shared: number }[];
}
