import type { Audit, Fact, Work } from '../../record/audit.ts';
import type { Event } from '../../record/event.ts';

const keyOf = ({ kind, type, name, path, line }: Fact) => JSON.stringify([kind, type, name, path, line]);

/** An audit after an event. It begins with its map. */
export function applyToAudit(audit: Audit | null, event: Event): Audit | null {
  if (event.type === 'mapped') {
    const { map, arbiter, earlier } = event;
    const board = { facts: [], refusedFacts: 0, repeatedFacts: 0, joined: false };
    return { map, arbiter, earlier, proposals: [], plan: null, approved: false, work: [], ...board };
  }
  const changes = audit && changesOf(audit, event);
  return changes ? { ...audit, ...changes } : audit;
}

function changesOf(audit: Audit, event: Event): Partial<Audit> | undefined {
  const change = (id: string, update: (work: Work) => Partial<Work>) => ({
    work: audit.work.map((one) => (one.id === id ? { ...one, ...update(one) } : one)),
  });
  switch (event.type) {
    case 'work-queued': {
      const fresh = { state: 'queued' as const, reason: null, claims: 0, opened: [], findings: [] };
      const work = [...audit.work, ...event.work.map((one) => ({ ...one, ...fresh }))];
      return { work, joined: event.joined ?? false };
    }
    case 'work-claimed':
      return change(event.work, ({ claims }) => ({ state: 'claimed', claims: claims + 1 }));
    case 'work-released':
      return change(event.work, () => ({ state: event.again ? 'queued' : 'failed', reason: event.reason }));
    case 'proposed':
      return {
        ...change(event.work, () => ({ state: 'done', reason: null })),
        proposals: [...audit.proposals, event.proposal],
      };
    case 'lens-ended':
      if (event.work === undefined) return undefined;
      return change(event.work, ({ findings }) => ({
        state: event.incomplete === null ? 'done' : 'failed',
        reason: event.incomplete,
        opened: event.inspected,
        remark: event.remark,
        findings: [...findings, ...event.findings.map(({ id }) => id)],
      }));
    case 'planned':
      return { plan: event.plan };
    case 'plan-approved':
      return { approved: true };
    case 'facts-posted': {
      const facts = [...new Map([...audit.facts, ...event.facts].map((fact) => [keyOf(fact), fact])).values()];
      return {
        facts,
        refusedFacts: audit.refusedFacts + event.refused.length,
        repeatedFacts: audit.repeatedFacts + audit.facts.length + event.facts.length - facts.length,
        joined: false,
      };
    }
    // Only the process that holds the task claims its work, so a claim that outlived that process is void.
    case 'review-retried':
      return { work: audit.work.map((one) => (one.state === 'done' ? one : { ...one, state: 'queued' })) };
    default:
      return undefined;
  }
}
