'use strict';
const runner = require('./runner.hook.cjs');

const OUTCOMES = { passed: 'passed', failed: 'failed' };
const messageOf = ({ failedExpectations }) =>
  failedExpectations.map((one) => `${one.message}\n${one.stack}`).join('\n');

function reporter() {
  const report = runner.openReport('jasmine');
  const suites = [];
  const writeFault = (result, titles) =>
    result.failedExpectations.length > 0 &&
    report.write({ titles, group: true, outcome: 'failed', message: messageOf(result) });
  return {
    suiteStarted: ({ description }) => void suites.push(description),
    specDone(result) {
      report.write({
        source: result.filename ?? undefined,
        titles: [...suites, result.description],
        outcome: OUTCOMES[result.status] ?? 'skipped',
        message: result.pendingReason || messageOf(result),
        order: Number(result.id.replace(/\D/g, '')),
      });
    },
    suiteDone(result) {
      writeFault(result, suites);
      suites.pop();
    },
    jasmineDone(result) {
      writeFault(result, ['top suite']);
      report.end();
    },
  };
}

module.exports = (entry) => {
  runner.claim();
  runner.restoreArgumentsOnceRead();
  // In parallel, the results of different suites interleave.
  if (runner.hasFlag(/^--parallel/)) return;
  const names = runner.selected && runner.namePattern();
  if (names && !runner.hasFlag(/^--filter/)) runner.addFlags(`--filter=${names}`);
  // A helper may clear the reporters, so this one is added once the specs are loaded.
  const { prototype } = require(entry.replace(/bin\/jasmine\.js$/, 'lib/jasmine.js'));
  const { loadSpecs } = prototype;
  prototype.loadSpecs = function (...args) {
    const loading = loadSpecs.apply(this, args);
    const listen = () => this.env.addReporter(reporter());
    return loading?.then ? loading.then(listen) : listen();
  };
};
