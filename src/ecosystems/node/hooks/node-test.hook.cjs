'use strict';
const fs = require('node:fs');
const { Readable } = require('node:stream');
const runner = require('./runner.hook.cjs');

exports.child = (entry) => {
  runner.claim();
  fs.writeSync(1, `Test file: ${entry}\n`);
};

exports.parent = () => {
  disambiguateResults();
  if (runner.selected) narrow();
};

/** For a program that finds the files itself and hands them to `run`. */
exports.wrapper = () => {
  const test = require('node:test');
  const { run } = test;
  runner.dropFlags(/^(-C|--(check-)?coverage)$/);
  test.run = (options) => run({ ...options, files: options.files?.filter(runner.isSelected) });
  require('node:module').syncBuiltinESMExports();
};

/**
 * The spec reporter prints a suite without tests just as it prints a test that passes, and a cancelled test with no
 * duration, just as a test's own output may look.
 */
function disambiguateResults() {
  const { emit } = Readable.prototype;
  let opened = false;
  Readable.prototype.emit = function (event, data) {
    if (event === 'test:pass' && opened && data.details?.type === 'suite') data.skip = 'empty suite';
    if (event === 'test:fail' && data.details) data.details.duration_ms ||= 0.001;
    if (event === 'test:start' || event === 'test:pass' || event === 'test:fail') opened = event === 'test:start';
    return emit.apply(this, arguments);
  };
}

function narrow() {
  const operands = process.argv.splice(1);
  const loadsTypes =
    process.features.typescript || process.execArgv.some((arg) => /^(-r|--(import|require|.*loader))/.test(arg));
  const files = runner
    .selectedAmong(operands.length > 0 ? operands : ['.'])
    .filter((file) => operands.includes(file) || loadsTypes || /\.[cm]?js$/.test(file));
  if (files.length === 0) process.exit(0);
  // From Node 21 on, an operand is a glob.
  process.argv.push(...files.map((file) => (fs.globSync ? file.replace(/[[*?(]/g, '[$&]') : file)));

  // Each file's process inherits these. A subtest runs only if it and all the tests around it match.
  if (!runner.namePattern() || process.execArgv.some((arg) => arg.startsWith('--test-name-pattern'))) return;
  const titles = new Set(runner.selected.flatMap(titlesToMatch).map(runner.titlePattern));
  const flag = `--test-name-pattern=^\\s*(${[...titles].join('|')})\\s*$`;
  if (!process.allowedNodeEnvironmentFlags.has('--test-name-pattern')) process.execArgv.push(flag);
  else process.env.NODE_OPTIONS += ` "${flag.replace(/["\\]/g, '\\$&')}"`;
}

/** A suite runs without matching, and one that matches runs all its tests. */
function titlesToMatch({ file, titles }) {
  const text = fs.existsSync(file) ? fs.readFileSync(file, 'utf8') : '';
  const suites = [...text.matchAll(/\b(?:describe|suite)\(\s*(['"`])(.*?)\1/g)].map(([, , title]) => title);
  const isTest = (title) => new RegExp(`\\b(test|it)\\(\\s*.${runner.titlePattern(title)}.[,)]`).test(text);
  return titles.filter((title, at) => at === titles.length - 1 || !suites.includes(title) || isTest(title));
}
