// Runs first in every Node process of a check. A runner that cannot be hooked still runs, and gives its exit status.
'use strict';
const Module = require('node:module');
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

/** These load the real program into their own process: nyc before version 15, and babel-node. */
const LOADERS = /\/\.?node-spawn-wrap-[^/]+\/node$|\/_babel-node\.js$/;

function hookLoadedProgram() {
  const { runMain } = Module;
  const loader = process.argv[1];
  Module.runMain = function (...args) {
    if (process.argv[1] !== loader && !process.argv[1].endsWith('/nyc/bin/wrap.js')) tryToStart();
    return runMain.apply(this, args);
  };
}

function start() {
  if (process.env.COUNTERSIGN_RUNNER || !require('node:worker_threads').isMainThread) return;
  const isParent = process.execArgv.includes('--test') && !process.env.NODE_TEST_CONTEXT;
  if (isParent) return require('./node-test.hook.cjs').parent();
  if (!process.argv[1]) return;
  const entry = require.resolve(path.resolve(process.argv[1])).split(path.sep).join('/');
  if (process.env.NODE_TEST_CONTEXT) return require('./node-test.hook.cjs').child(entry);
  if (LOADERS.test(entry)) return hookLoadedProgram();
  if (entry.includes('/node_modules/')) require(RUNNERS.find(([pattern]) => pattern.test(entry))[1])(entry);
}

function tryToStart() {
  try {
    start();
  } catch {}
}

tryToStart();
