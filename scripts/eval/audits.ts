import { accountsOf, isStanding } from '../../src/record/finding.ts';
import { PLANTED, SERVICE } from '../../test/fixtures/planted-service.ts';
import type { Case } from './case.ts';

type Places = (typeof PLANTED)[number]['places'];

/** Solved when a model finds every planted fault, and no finding on a look-alike survives the challenger. */
export const AUDIT_CASES: Case[] = [
  {
    kind: 'audit',
    name: 'planted-service',
    files: SERVICE,
    args: ['audit', '--approve-plan'],
    solved({ task }) {
      const standing = task.findings.filter((one) => isStanding(one) && one.challenge?.outcome !== 'disputed');
      const byModels = standing.flatMap(accountsOf).filter(({ model }) => model !== undefined);
      const raisedAt = (places: Places) =>
        byModels.some(({ path, line }) =>
          places.some((at) => at.path === path && at.start <= line! && line! <= at.end),
        );
      return PLANTED.every(({ places, lookAlikes }) => raisedAt(places) && !raisedAt(lookAlikes));
    },
  },
];
