import { expect, test } from 'vitest';
import { proofText } from '../../../src/task/views/proof.ts';

test('a proof that an original test holds down names the findings that are still to be decided', () => {
  const warning = (id, decided = null) => ({ id, rule: 'original-test-fails', decided });
  const round = (proof, findings, proofIfConfirmed) => ({ proof, findings, report: { proofIfConfirmed } });
  expect(proofText(round('passing', [warning('f1', {}), warning('f2'), { id: 'f3' }], 'proven'))).toBe(
    'passing (proven once you confirm or dismiss f2)',
  );
  expect(proofText(round('proven', [warning('f1', {})], 'proven'))).toBe('proven');
  expect(proofText(round('passing', [warning('f1')]))).toBe('passing');
});
