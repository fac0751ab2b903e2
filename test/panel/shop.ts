import { mkdtempSync, readFileSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { anthropicModel } from '../../src/models/anthropic.ts';
import { openApi } from '../../src/api/connect.ts';
import { call, conclude, finish, report, startMessagesServer } from '../fixtures/messages-server.ts';
import { policyFile } from '../fixtures/project.ts';
import { ASSETS, repository } from '../fixtures/repository.ts';

const sample = (path) => [path, readFileSync(join(import.meta.dirname, '../../media/sample', path), 'utf8')];

/** It prints 900 coloured lines, and fails in the middle of them once the cart has lost its guard. */
const AUDIT = `import { readFileSync } from 'node:fs';
const guarded = readFileSync('src/cart.js', 'utf8').includes('RangeError');
for (let rule = 1; rule <= 900; rule++) {
  if (rule === 450 && !guarded) console.log(\`\\x1b[41m\\x1b[1m FAIL \\x1b[0m \\x1b[31mquantity\\x1b[39m is never checked \\x1b[2m(\${process.cwd()}/src/cart.js:3)\\x1b[m\`);
  else console.log(\`\\x1b[2K\\x1b[32m✓\\x1b[39m rule \\x1b[38;5;208m\${rule}\\x1b[0m holds \\x1b[34m\${rule % 7} ms\\x1b[0m\`);
}
process.exitCode = guarded ? 0 : 1;
`;

const FILES = {
  ...Object.fromEntries(['package.json', 'src/cart.js', 'src/checkout.js', 'test/cart.test.js'].map(sample)),
  'audit.js': AUDIT,
  ...policyFile({
    commands: { deny: ['git push'], ask: ['npm install'] },
    paths: { protect: ['migrations/**'] },
    checks: [
      { id: 'unit', run: 'node --test' },
      { id: 'audit', run: 'node audit.js', kind: 'static' },
    ],
  }),
};

const GUARD = `  if (!Number.isInteger(quantity) || quantity < 1) {\n    throw new RangeError(\`Bad quantity: \${quantity}\`);\n  }\n`;
const CENTS = '  return Math.round(price * 100) * quantity;';
const edit = (path, old, text, more) => call('edit', { path, old, new: text }, more);

const REPRODUCTION = `import assert from 'node:assert/strict';
import { test } from 'node:test';
import { checkout } from '../src/checkout.js';

test('a negative quantity is refused', () => {
  assert.throws(() => checkout([{ item: 'pen', quantity: -3 }]), RangeError);
});
`;

const REFUND = {
  severity: 'high',
  confidence: 'high',
  kind: 'logic',
  title: 'A negative quantity now gives a refund',
  trigger: 'An order with the quantity -3, which `checkout()` passes straight to the cart.',
  effect: 'The charge is -$3.30, where the cart used to throw.',
  citations: [{ path: 'src/cart.js', start: 3, quote: 'Math.round(price * 100)' }],
};
const UNKNOWN_ITEM = {
  severity: 'medium',
  kind: 'other',
  title: 'An unknown item is charged as NaN',
  trigger: 'An item that has no price.',
  effect: 'The total is NaN.',
  citations: [{ path: 'src/checkout.js', start: 7, quote: 'PRICES[item]' }],
};

function challenger({ body, results }) {
  if (JSON.stringify(body.messages[0]).includes(UNKNOWN_ITEM.title)) {
    return conclude('disputed', 'This change leaves `checkout` as it was, so the fault is not new.', [
      { path: 'src/checkout.js', side: 'base', start: 7, quote: 'PRICES[item]' },
    ]);
  }
  if (!results.length) return call('reproduce', { path: 'test/quantity.test.js', content: REPRODUCTION });
  return conclude('upheld', 'No caller validates the quantity: see `src/checkout.js:7`, and not src/form.js:1.', [
    { path: 'src/checkout.js', start: 8, quote: 'cartTotal(lines)' },
  ]);
}

const dependencies = [{ name: 'left-pad', reason: 'To pad receipts later.' }];

const SCRIPT = {
  implementer: [
    edit('src/cart.js', `${GUARD}  return price * quantity;`, CENTS, { text: 'I will work in whole cents.' }),
    edit('src/cart.js', 'lineTotal(line), 0);', 'lineTotal(line), 0) / 100;'),
    edit(
      'test/cart.test.js',
      "test('counts",
      "test('totals are exact', () => {\n  assert.equal(cartTotal([{ price: 1.1, quantity: 3 }]), 3.3);\n});\n\ntest('counts",
    ),
    edit('package.json', '  "scripts"', '  "dependencies": { "left-pad": "^1.3.0" },\n  "scripts"'),
    finish('Totals are added up in whole cents. All tests pass.', {
      unverified: ['how the shop rounds taxes'],
      dependencies,
    }),
  ],
  correctness: () =>
    report([
      REFUND,
      UNKNOWN_ITEM,
      {
        ...REFUND,
        severity: 'low',
        kind: 'race',
        title: 'An invented fault',
        citations: [{ path: 'src/cart.js', start: 290, quote: 'no such code' }],
      },
    ]),
  'data-flow': [
    report([{ ...REFUND, confidence: 'medium', title: "The form's quantity reaches the charge unchecked" }], {
      requests: [{ kind: 'evidence', text: 'Does the form limit the quantity?' }],
      notInspected: ["The shop's form, which is not in this repository."],
    }),
  ],
  'supply-chain': () => ({ status: 400, message: 'The request was refused.' }),
  challenger,
};

/** A real task with one of everything: each grade and outcome, each kind of evidence, a request and a failed lens. */
export async function eventfulTask() {
  const repo = repository(FILES, realpathSync(mkdtempSync(join(tmpdir(), 'cs-'))));
  const server = await startMessagesServer({ ...SCRIPT });
  const model = async ({ model: id }) => anthropicModel({ apiKey: server.key, baseURL: server.url, id });
  const api = await openApi(repo.root, { assets: ASSETS, home: repo.home, attended: false, model });
  await api.trustPolicy({ hash: (await api.rules()).policy.hash });
  const goal = 'Three pens at $1.10 come to $3.3000000000000003. Make cart totals exact to the cent.';
  const lenses = ['correctness', 'data-flow', 'supply-chain'];
  const task = await (await api.run({ brief: { goal, scope: ['src/**', 'test/**', 'package.json'], lenses } })).done;
  return {
    ...repo,
    api,
    task,
    script: server.script,
    /** Scripts the next round to put the guard back, and its lenses to find nothing. */
    mend() {
      server.script.implementer = [
        edit('src/cart.js', CENTS, GUARD + CENTS),
        finish('The guard is back.', { dependencies }),
      ];
      for (const lens of lenses) delete server.script[lens];
    },
    async close() {
      await api.close();
      await server.close();
      rmSync(repo.folder, { recursive: true, force: true, maxRetries: 5 });
    },
  };
}
