// The runners that are read from the TAP that they print: node-tap, tape and AVA.
'use strict';
const path = require('node:path');
const runner = require('./runner.hook.cjs');

const TAPE_VALUED = /^(-[ri]|--(require|ignore|ignore-pattern))$/;
const TAP_VALUED =
  /^(-[Rjtgo]|--(reporter|jobs|timeout|grep|before|after|rcfile|(node|test|nyc)-arg|test-(env|regex|ignore)|coverage-(map|report)|output-(file|dir)|branches|functions|lines|statements|include|exclude|plugin|tsconfig))$/;

/** Puts the selected files in the place of the runner's own. A file without tests may set up the others. */
function narrow(valued, keep = () => false) {
  const operands = runner.takeOperands(valued);
  const files = runner.selectedAmong(operands.length > 0 ? operands : ['.']);
  if (files.length === 0) process.exit(0);
  process.argv.splice(2, 0, ...operands.filter(keep), ...files.map((file) => path.relative('.', file)));
}

module.exports = (entry) => {
  runner.claim();
  if (process.argv.includes('--')) return;
  if (entry.includes('/node_modules/ava/')) {
    runner.dropFlags(/^(--(watch|verbose|fail-fast|tap)|-[wvt])$/);
    return runner.addFlags('--tap', '--no-fail-fast');
  }
  if (entry.endsWith('/tape')) return runner.selected && narrow(TAPE_VALUED, (file) => /setup[^/*]*$/.test(file));

  if (['report', 'build', 'plugin', 'config', 'list', 'version'].includes(process.argv[2])) return;
  if (runner.selected) {
    if (process.argv[2] === 'run') process.argv.splice(2, 1);
    narrow(TAP_VALUED);
    runner.dropFlags(/^--(100|check-coverage|coverage|cov)$/);
    const isRecent = entry.includes('/dist/esm/');
    runner.addFlags(
      ...(isRecent ? ['--disable-coverage', '--allow-empty-coverage'] : ['--no-check-coverage', '--no-coverage']),
    );
  }
  runner.addFlags('--reporter=tap', '--no-bail');
};
