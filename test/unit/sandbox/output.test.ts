import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { createRedactor } from '../../../src/policy/redact.ts';
import { boundedOutput } from '../../../src/sandbox/output.ts';

async function stored(chunks, limit, secrets = []) {
  let log = '';
  const output = boundedOutput(createRedactor(secrets), async (text) => void (log += text), limit);
  for (const chunk of chunks) await output.write(chunk);
  await output.end();
  return log;
}

test('output is kept whole, or as its head and tail with a count of what is left out', async () => {
  const chunks = fc.array(fc.string({ unit: fc.constantFrom('a', 'b', '\n'), maxLength: 30 }));
  const property = fc.asyncProperty(chunks, async (written) => {
    const all = written.join('');
    const cut = `${all.slice(0, 20)}\n[Countersign left out ${all.length - 30} characters of output here.]\n${all.slice(-10)}`;
    expect(await stored(written, { head: 20, tail: 10 })).toBe(all.length > 30 ? cut : all);
  });
  await fc.assert(property, { seed: 1, numRuns: 100 });
});

test('a cut through a secret shows no part of it', async () => {
  const log = await stored(['a plum-orchard\n', 'filler\n'.repeat(9), 'plum-orchard\n'], { head: 6, tail: 8 }, [
    'plum-orchard',
  ]);
  expect(log).toContain('left out');
  expect(log).not.toMatch(/plum|orchard/);
});
