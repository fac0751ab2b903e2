import * as z from 'zod';

/** How one lens on one model has fared in this workspace. */
export const LensStats = z.object({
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
export type LensStats = z.infer<typeof LensStats>;

export const TALLIES = ['raised', 'confirmed', 'dismissed', 'reproduced', 'unsupported', 'shared'] as const;

export function statsText({ raised, confirmed, dismissed, reproduced, unsupported }: LensStats): string {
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
