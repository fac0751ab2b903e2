import type { Model } from '../models/model.ts';
import type { Audit, AuditOptions } from '../record/audit.ts';
import type { ReviewContext } from '../review/context.ts';
import type { ModelLens } from '../review/model/lenses.ts';
import type { CodeMap } from './map/map.ts';

/** What the agents of one audit work with. */
export interface AuditContext {
  reviewContext: ReviewContext;
  map: CodeMap;
  /** The specialists on the team. */
  lenses: ModelLens[];
  reviewer: Model;
  challenger: Model;
  options: AuditOptions;
}

/** The audit as its ledger tells it now. */
export async function auditOf({ session }: ReviewContext): Promise<Audit> {
  return (await session.ledger.task()).audit!;
}
