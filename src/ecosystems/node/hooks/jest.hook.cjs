'use strict';
const fs = require('node:fs');
const path = require('node:path');
const runner = require('./runner.hook.cjs');

module.exports = (entry) => {
  runner.claim();
  runner.restoreArgumentsOnceRead();
  if (runner.hasFlag(/^--(version|help|listTests|showConfig|clearCache|init)$/)) return;
  const isWrapped = entry.includes('/react-scripts/');
  // `--ci` keeps it from writing a snapshot that is missing, and so from passing a test that compares nothing.
  runner.dropFlags(/^(--(watch|watchAll|ci|bail|json|onlyChanged)(=.*)?|-b)$/);
  runner.addFlags('--watchAll=false', '--ci', '--bail=0', '--json');
  // Its own place is the temporary folder, which is new for each run. Compiled files are kept by their content.
  if (!runner.hasFlag(/^--cache-?[dD]irectory/)) runner.addFlags(`--cacheDirectory=${runner.settings.caches}/jest`);

  if (runner.selected) {
    runner.dropFlags(/^--(coverage|collectCoverage|passWithNoTests)(=.*)?$/);
    runner.addFlags('--coverage=false', '--passWithNoTests');
    const takesPaths = !isWrapped && runner.majorVersion(entry) >= 30;
    const filter = path.join(__dirname, `jest-filter-${process.pid}.cjs`);
    fs.writeFileSync(
      filter,
      `const { isSelected } = require('./runner.hook.cjs');
module.exports = async (paths) => ({ filtered: paths.filter(isSelected).map((test) => ${takesPaths ? 'test' : '({ test })'}) });`,
    );
    // Jest has had filters since 23. An older one runs every file.
    const takesFilter = isWrapped || !(runner.majorVersion(entry) < 23);
    if (takesFilter && !runner.hasFlag(/^--filter\b/)) runner.addFlags(`--filter=${filter}`);
    const names = runner.namePattern();
    if (names && !runner.hasFlag(/^(-t|--test-?[nN]ame-?[pP]attern)\b/)) runner.addFlags(`--testNamePattern=${names}`);
  }

  const report = runner.openReport('jest').file;
  const at = process.argv.findIndex((arg) => /^--output-?[fF]ile(=|$)/.test(arg));
  if (at < 0) {
    runner.exitOnceFailed(() => /"success":false/.test(fs.readFileSync(report, 'utf8')));
    return runner.addFlags(`--outputFile=${report}`);
  }
  const theirs = path.resolve(process.argv[at].split('=')[1] ?? process.argv[at + 1]);
  process.on('exit', () => fs.existsSync(theirs) && fs.copyFileSync(theirs, report));
};
