// Runs first in every Node process of a check. A runner that cannot be hooked still runs, and gives its exit status.
'use strict';
const path = require('node:path');

const RUNNERS = [
  [/\/vitest\/vitest\.mjs$/, './vitest.hook.cjs'],
  [/\/(jest(-cli)?\/bin\/jest|react-scripts\/scripts\/test)\.js$/, './jest.hook.cjs'],
  [/\/mocha\/(bin\/_?mocha(\.js)?|lib\/cli\/cli\.js)$/, './mocha.hook.cjs'],
  [/\/jasmine\/bin\/jasmine\.js$/, './jasmine.hook.cjs'],
  [/\/(tap\/(bin\/run\.js|dist\/esm\/run\.mjs)|@tapjs\/run\/dist\/esm\/index\.js)$/, './tap.hook.cjs'],
  [/\/(tape\/bin\/tape|ava\/(entrypoints\/)?cli\.m?js)$/, './tap.hook.cjs'],
  [/./, './other-steps.hook.cjs'],
];

function start() {
  if (process.env.COUNTERSIGN_RUNNER || !require('node:worker_threads').isMainThread) return;
  const isParent = process.execArgv.includes('--test') && !process.env.NODE_TEST_CONTEXT;
  if (isParent) return require('./node-test.hook.cjs').parent();
  if (!process.argv[1]) return;
  const entry = require.resolve(path.resolve(process.argv[1])).split(path.sep).join('/');
  if (process.env.NODE_TEST_CONTEXT) return require('./node-test.hook.cjs').child(entry);
  if (entry.includes('/node_modules/')) require(RUNNERS.find(([pattern]) => pattern.test(entry))[1])(entry);
}

try {
  start();
} catch {}
