import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { loadPolicy } from '../../../src/policy/policy.ts';
import { anchorsOf } from '../../../src/review/fingerprint.ts';
import { availableLenses, chooseLenses } from '../../../src/review/selection.ts';
import { change } from '../../fixtures/change.ts';

async function chosen(files) {
  const { diffs, brief, trees } = await change(files);
  const available = await availableLenses(trees.base, brief);
  const { lenses } = chooseLenses({ diffs, brief, available, policy: loadPolicy({}), open: [] });
  return lenses.filter(({ usesModel, skipped }) => usesModel && !skipped);
}

test.each([
  ['prose', { after: { 'README.md': 'Lock the session.\n' } }, ''],
  ['a small fix', { after: { 'a.js': '// Needs no lock.\nconst clock = 1;\n' } }, ''],
  [
    'arithmetic beside a request',
    {
      before: { 'a.js': 'log(req);\nsum = price + tax;\n' },
      after: { 'a.js': 'log(req);\nsum = Math.round(price * tax);\n' },
    },
    '',
  ],
  [
    'a value that moves near a sink',
    { before: { 'a.js': 'a = b;\nexec(a);\n' }, after: { 'a.js': 'a = c;\nexec(a);\n' } },
    'data-flow',
  ],
  ['a lost escape', { before: { 'a.js': 'a = escapeAll(b);\n' }, after: { 'a.js': 'a = b;\n' } }, 'data-flow'],
  ['a lost condition', { before: { 'a.js': 'if (a < 0) return;\nb();\n' }, after: { 'a.js': 'b();\n' } }, 'data-flow'],
  ['a computed key', { after: { 'a.js': 'all[key] = one;\n' } }, 'data-flow'],
  [
    'a removed check',
    { before: { 'a.py': 'require_admin(user)\n' }, after: { 'a.py': 'pass\n' } },
    'data-flow auth-crypto',
  ],
  ['a timer', { after: { 'a.ts': 'setInterval(poll, 5);\n' } }, 'runtime'],
  ['a lockfile', { after: { 'yarn.lock': '# v1\n' } }, 'supply-chain'],
  ['a migration', { after: { 'db/migrations/1.sql': 'drop table a;\n' } }, 'supply-chain'],
  ['an edited test', { before: { 'a.test.js': 'a\n' }, after: { 'a.test.js': 'b\n' } }, 'tests'],
  ['a large change', { after: { 'a.go': 'x++\n'.repeat(40) } }, 'data-flow tests'],
  ['a risky path', { after: { 'src/login.js': 'x\n' } }, 'auth-crypto'],
  ['a security question', { after: { 'a.md': 'x\n' }, brief: { securityQuestion: 'Safe?' } }, 'data-flow auth-crypto'],
])('%s gets the lenses that it calls for', async (_, files, more) => {
  expect((await chosen(files)).map(({ id }) => id).join(' ')).toBe(`correctness ${more}`.trim());
});

test("named lenses replace our choice but not a lead's, and each says why it runs", async () => {
  const before = { '.countersign/lenses/house.md': 'Our rules.\n', '.countersign/lenses/README.md': 'About.\n' };
  expect(await chosen({ before, after: { ...before, 'a.js': 'x\n' }, brief: { lenses: ['runtime'] } })).toMatchObject([
    { id: 'runtime', why: 'You asked for it.' },
    { id: 'house', why: '.countersign/lenses/house.md applies to every change.' },
  ]);
});

test.each([
  ['My Lens.md', 'Look.', /lower-case/],
  ['secrets.md', 'Look.', /built-in name/],
  ['a.md', '---\npaths: [src/]\n---\n', /empty/],
  ['a.md', '---\npath: [src/]\n---\nLook.', /only "paths".*"path"/],
  ['a.md', '---\npaths: [*.ts]\n---\nLook.', /quoted patterns/],
  ['a.md', '---\npaths: ["!src"]\n---\nLook.', /negation/],
])('a broken lens %s stops the task: %j', async (name, text, cause) => {
  await expect(chosen({ before: { [`.countersign/lenses/${name}`]: text } })).rejects.toThrow(cause);
});

test('every line has an anchor of its own, which new lines above and new indentation leave as it is', () => {
  const lines = fc.array(fc.constantFrom('}', '', 'a();', 'b();', 'c();', 'return;'), { minLength: 1, maxLength: 12 });
  const property = fc.property(lines, fc.nat(10), (old, added) => {
    const anchors = anchorsOf(`${old.join('\n')}\n`);
    const moved = [...Array.from({ length: added }, (_, index) => `new${index}`), ...old.map((line) => `  ${line}`)];
    expect(new Set(anchors).size).toBe(old.length);
    expect(anchorsOf(`${moved.join('\r\n')}\r\n`).slice(added)).toEqual(anchors);
  });
  fc.assert(property, { seed: 6 });
});
