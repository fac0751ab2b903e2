// Shell lines, test reports, source code and secrets are fuzzed beside their other tests.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { readDiagnostics } from '../../../src/evidence/read/diagnostics.ts';
import { placeQuote } from '../../../src/evidence/cite/quote.ts';
import { scratchPaths } from '../../../src/evidence/read/scratch-paths.ts';
import { EMPTY_CHAIN, openLine, sealLine } from '../../../src/ledger/chain.ts';
import { dependenciesLens } from '../../../src/lenses/dependencies/lens.ts';
import { faultsOf } from '../../../src/supervisor/export/bundle-faults.ts';
import { sha256, unsealBundle } from '../../../src/supervisor/export/bundle-file.ts';
import { always, damaged, mistyped, unlessRefused } from '../../fixtures/damage.ts';
import { reviewWith } from '../../fixtures/lens.ts';
import { policy } from '../../fixtures/policy.ts';

const FIXTURES = join(import.meta.dirname, '../../fixtures');

test('a damaged ledger line is refused', () => {
  const line = sealLine({ type: 'rejected', by: 'Someone', reason: 'It is "wrong".' }, EMPTY_CHAIN);
  return always(damaged(line), 500, (text) =>
    expect(Boolean(unlessRefused(() => openLine(text, EMPTY_CHAIN, 'events')))).toBe(text === line),
  );
});

test('a damaged policy is read or refused', () => {
  const rules = {
    version: 1,
    paths: { write: ['src/**'], protect: ['[a-c]*.sql'], hide: ['.env*'] },
    commands: { allow: ['npm test'], deny: ['git push'], default: 'ask' },
    network: { allow: ['*.example.com'] },
    checks: [{ id: 'unit', run: 'npm test', cwd: 'a', env: { A: 'b' }, ports: [80] }],
    budget: { usd: 2 },
    risks: [{ name: 'auth', paths: ['src/auth/**'], lenses: ['auth-crypto'], requireProof: true }],
  };
  expect(policy(rules).checks).toHaveLength(1);
  const texts = fc.oneof(damaged(`// Ours\n${JSON.stringify(rules, null, 1)}`), mistyped(rules));
  return always(texts, 600, (text) => unlessRefused(() => policy(text)));
});

test('a damaged bundle is refused, and a forged one is judged without a crash', async () => {
  const text = readFileSync(join(FIXTURES, 'stored/1/review.countersign'), 'utf8');
  const bundle = JSON.parse(text);
  await always(damaged(text), 300, (other) =>
    expect(unlessRefused(() => unsealBundle(other)) ?? bundle).toEqual(bundle),
  );
  await always(mistyped(bundle.content), 500, (content) => {
    const forged = JSON.stringify({ ...bundle, sha256: sha256(JSON.stringify(content)), content });
    return unlessRefused(() => [...faultsOf(unsealBundle(forged).content)]);
  });
});

test.each(readdirSync(join(FIXTURES, 'lockfiles')))('damaged files of %s are inspected, or named as a gap', (tool) => {
  const folder = join(FIXTURES, 'lockfiles', tool);
  const [before, after] = ['before.', 'after.'].map((side) => {
    const names = readdirSync(folder).filter((name) => name.startsWith(side));
    return Object.fromEntries(
      names.map((name) => [name.slice(side.length, -4), readFileSync(join(folder, name), 'utf8')]),
    );
  });
  const edits = fc.oneof(...Object.keys(after).map((path) => damaged(after[path]).map((text) => [path, text])));
  return always(edits, 15, async ([path, text]) => {
    const { inspected, gaps } = await reviewWith(dependenciesLens, { before, after: { ...after, [path]: text } });
    expect([...inspected, ...gaps.map((gap) => gap.path)]).toContain(path);
  });
});

test('a diagnostic from a damaged log names a file of the tree', () => {
  const log =
    'src/a.ts(3,4): error TS1: bad\nsrc/a.ts\n  5:6  error  bad\nerror: bad\n --> src/a.ts:7:8\nsrc/a.ts:9:1: x';
  return always(damaged(log), 500, (text) => {
    const reader = readDiagnostics(scratchPaths({ dir: '/w', temp: '/t' }, '', ['src/a.ts']));
    for (const [at, line] of text.split('\n').entries()) reader.line(line, at + 1);
    for (const { path, line } of reader.end(false)) expect([path, Number.isInteger(line)]).toEqual(['src/a.ts', true]);
  });
});

test('a quote is placed only on lines that hold it', () => {
  const words = (most) => fc.string({ unit: fc.constantFrom('a', 'b', ' '), maxLength: most });
  const line = fc.integer({ min: -2, max: 12 });
  const cases = fc.tuple(fc.array(words(6)), words(8), fc.record({ start: line, end: line }, { requiredKeys: [] }));
  return always(cases, 2000, ([lines, quote, claimed]) => {
    const span = placeQuote(lines, quote, claimed);
    if (typeof span === 'string') return;
    expect(span.start >= 1 && span.end <= lines.length).toBe(true);
    const there = lines.slice(span.start - 1, span.end).join('');
    expect(there.replaceAll(' ', '')).toContain(quote.replaceAll(' ', ''));
  });
});
