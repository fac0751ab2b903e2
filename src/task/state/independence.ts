import { isStanding } from '../../record/finding.ts';
import type { TaskRecord } from '../../record/task.ts';
import type { Independence } from '../../record/lens-stats.ts';

export function independenceOf({ agents, findings, replay }: TaskRecord): Independence {
  const models = new Set(agents.map(({ model }) => model));
  const severalRoles = new Set(agents.map(({ role }) => role)).size > 1;
  const supported = findings.filter((finding) => isStanding({ ...finding, status: 'open' }));
  const pairs = new Map<string, Independence['pairs'][number]>();
  for (const finding of supported) {
    const lenses = finding.lenses.toSorted();
    for (const [index, one] of lenses.entries()) {
      for (const other of lenses.slice(index + 1)) {
        const key = `${one} ${other}`;
        pairs.set(key, { lenses: [one, other], shared: (pairs.get(key)?.shared ?? 0) + 1 });
      }
    }
  }
  return {
    oneModel: severalRoles && models.size === 1 && !replay ? [...models][0]! : null,
    findings: supported.length,
    shared: supported.filter(({ lenses }) => lenses.length > 1).length,
    pairs: [...pairs.values()].toSorted((a, b) => b.shared - a.shared),
  };
}
