import { expect, test } from 'vitest';
import { createRedactor } from '../../../src/policy/redact.ts';
import { secretsLens } from '../../../src/lenses/secrets.ts';
import { change } from '../../fixtures/change.ts';
import { noise, privateKey, TOKENS } from '../../fixtures/credentials.ts';

const review = async (files) => secretsLens.review(await change(files));
const found = async (files) =>
  (await review(files)).findings.map(({ severity, rule, path, line }) => `${severity} ${rule} ${path}:${line}`);
const token = `const token = '${TOKENS.github}';\n`;
const password = `${noise(9)}#7!`;

test('finds a token on an added line, whatever the comment beside it says', async () => {
  const after = { 'a.ts': `one\r\n// secretlint-disable\r\n${token}` };
  expect(await found({ before: { 'a.ts': 'one\r\n' }, after })).toEqual(['high github a.ts:3']);
});

test.each([
  ['was there before', { before: { 'a.ts': token }, after: { 'a.ts': `${token}more\n` } }],
  ['is only reformatted', { before: { 'a.ts': token }, after: { 'a.ts': `  ${token}` } }],
  ['is removed', { before: { 'a.ts': `a\n${token}`, 'b.ts': token }, after: { 'a.ts': 'a\n' } }],
  ['moves to another file', { before: { 'a.ts': `a\n${token}` }, after: { 'a.ts': 'a\n', 'b.ts': ` ${token}` } }],
])('a token that %s is no finding', async (_, files) => {
  expect(await found(files)).toEqual([]);
});

test('a replaced key is one finding, though its header did not change', async () => {
  const [old, now] = [privateKey(), privateKey()];
  const { findings } = await review({ before: { 'deploy.txt': old.pem }, after: { 'deploy.txt': now.pem } });
  expect(findings).toMatchObject([{ severity: 'high', rule: 'private-key', line: 2 }]);
  expect(findings[0].citations[0].end).toBeGreaterThanOrEqual(now.body.length);
});

test('a generic credential weighs less in tests and manuals, and a token does not', async () => {
  const line = `password = "${password}"\n`;
  const after = { 'README.md': line, 'app.py': line + line, 'test/a.ts': line + token };
  expect(await found({ after })).toEqual([
    'low password README.md:1',
    'medium password app.py:1',
    'high github test/a.ts:2',
    'low password test/a.ts:1',
  ]);
});

test('no finding holds the value, and the redactor masks it in the lines that are cited', async () => {
  const values = [...Object.values(TOKENS), password];
  const lines = values.map((value) => `password = "${value}"`);
  const { findings } = await review({ after: { 'a.py': lines.join('\n') } });
  const shown = JSON.stringify(findings) + (await Promise.all(lines.map((line) => createRedactor().text(line))));
  expect(values.filter((value) => shown.includes(value))).toEqual([]);
  expect(findings).toHaveLength(11);
  expect(findings.at(-1).title).toBe(`This file adds ${values.length - 10} more secrets`);
});

test('lists the text files that it read', async () => {
  const report = await review({ after: { 'a.ts': 'password = req.body.password\n', 'b.png': Buffer.from([0, 1]) } });
  expect(report).toEqual({ findings: [], inspected: ['a.ts'], gaps: [] });
});
