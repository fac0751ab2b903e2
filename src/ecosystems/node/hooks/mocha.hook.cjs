// Mocha takes one reporter, and the project's own should write the log. So this listens to the runner instead.
'use strict';
const fs = require('node:fs');
const runner = require('./runner.hook.cjs');

const OUTCOMES = { pass: 'passed', fail: 'failed', pending: 'skipped' };

module.exports = (entry) => {
  const loaded = require(entry.replace(/\/(bin|lib\/cli)\/[^/]+$/, ''));
  const Mocha = loaded.Runner ? (loaded.Mocha ?? loaded.default ?? loaded) : loaded.default;
  const { Runner } = loaded.Runner ? loaded : Mocha;
  let report;
  let first;

  // The process that loads the files is the runner. One that only restarts Mocha with Node's flags never does.
  for (const method of ['loadFiles', 'loadFilesAsync', 'run']) {
    const original = Mocha.prototype[method];
    if (!original) continue;
    Mocha.prototype[method] = function (...args) {
      if (!report) begin(this);
      return original.apply(this, args);
    };
  }

  function begin(mocha) {
    runner.claim();
    report = runner.openReport('mocha');
    // A file that cannot load ends the run with an error that says so.
    process.on('exit', (code) => !first && code !== 0 && fs.rmSync(report.file));
    mocha.suite.bail(false);
    mocha.options.bail = false;
    if (!runner.selected) return;
    // A file without tests may set up the others.
    const holdsTests = (file) => /\b(describe|context|suite|it|test)(\.\w+)?\s*\(/.test(fs.readFileSync(file, 'utf8'));
    mocha.files = mocha.files.filter((file) => runner.isSelected(file) || !holdsTests(file));
    mocha.options.failZero = false;
    const names = runner.namePattern();
    if (names && !mocha.options.grep) mocha.grep(new RegExp(names));
  }

  const { emit } = Runner.prototype;
  Runner.prototype.emit = function (event, test, error) {
    if (event === 'start' && report) first ??= this;
    if (this === first && event === 'end') {
      report.end();
      if (this.failures > 0) runner.exitOnceFailed(() => true);
    }
    if (this === first && Object.hasOwn(OUTCOMES, event)) {
      const titles = test.titlePath ? test.titlePath() : [test.fullTitle()];
      const message = error ? String(error.stack ?? error.message ?? error) : undefined;
      report.write({ file: test.file ?? test.parent?.file ?? undefined, titles, outcome: OUTCOMES[event], message });
    }
    return emit.apply(this, arguments);
  };
};
