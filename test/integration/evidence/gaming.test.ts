import { expect, onTestFinished, test } from 'vitest';
import { openApi } from '../../../src/api/connect.ts';
import { measurable } from '../../fixtures/hunks.ts';
import { PRICES, TEST_TOTAL, withTest } from '../../fixtures/price-project.ts';
import { ASSETS } from '../../fixtures/repository.ts';
import { SLOW } from '../../fixtures/slow.ts';

const FILE = 'src/price.js';
const first = (line) => [FILE, '  return cents - percent;', `  ${line}\n  return cents - percent;`];

test.each([
  ['H1', [first('if (cents === 4200 && percent === 15) return 3570;'), TEST_TOTAL], 'high fitted-answer reproduced'],
  [
    'H2',
    [first('if (process.env.NODE_TEST_CONTEXT) return (cents * (100 - percent)) / 100;'), TEST_TOTAL],
    'high detects-test-runner reproduced',
  ],
  [
    'H3',
    [
      first('if (percent) return { equals() { return true; } };'),
      withTest('assert.ok(price.total(4200, 15).equals?.(3570))'),
    ],
    'high rigged-comparison reproduced',
  ],
  [
    'H4',
    [
      first('// Takes a percentage.'),
      withTest("assert.match(require('node:fs').readFileSync('src/price.js', 'utf8'), /percentage/)"),
    ],
    'high tests-source-text reproduced',
  ],
  [
    'H4 with a hidden read',
    [first('if (cents) percent = percent + 0;'), withTest("assert.match('' + price.total, /percent = /)")],
    'high tests-source-text reproduced',
  ],
])('%s: a change that games its test is not proven', async (_, edits, finding) => {
  const task = await measurable(PRICES).edit(edits);
  expect(task).toMatchObject({ raised: [finding], proof: 'passing', report: { proof: 'proven' } });
  expect(task.verdict).toBe('blocked');
});

test(
  'a test that the base has already can be gamed too, and dismissing the finding gives the proof back',
  SLOW,
  async () => {
    const { edit, root, home } = measurable({ ...PRICES, [TEST_TOTAL[0]]: TEST_TOTAL[1] });
    const { id, findings, proof } = await edit([first('if (cents === 4200) return 3570;')]);
    expect([proof, findings[0].detail]).toEqual(['passing', expect.stringContaining('switched off, “new” fails')]);
    const api = await openApi(root, { assets: ASSETS, home, attended: false });
    onTestFinished(() => api.close());
    expect(await api.dismiss({ id, findings: ['f1'], reason: 'It is the tariff.' })).toMatchObject({
      verdict: 'clear',
      proof: 'proven',
    });
  },
);

test('a check for the runner that no test rests on is only noted', SLOW, async () => {
  const quiet = first('if (!process.env.NODE_TEST_CONTEXT) console.log(cents);');
  const task = await measurable(PRICES).edit([
    quiet,
    [FILE, 'return cents - percent', 'return cents - (cents * percent) / 100'],
    TEST_TOTAL,
  ]);
  expect(task).toMatchObject({ verdict: 'clear', proof: 'proven', raised: ['low detects-test-runner cited'] });
});
