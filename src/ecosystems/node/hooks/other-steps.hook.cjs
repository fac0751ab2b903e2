// A narrow run asks only how some tests end. Builds still run, and linters and coverage thresholds do not.
'use strict';
const fs = require('node:fs');
const runner = require('./runner.hook.cjs');

const LINTER =
  /^(\w*lint(-cli2?)?|prettier|xo|(semi|ts-|neo)?standard|jshint|biome|knip|tsd|tstyche|flow-bin|svelte-check|editorconfig-checker)$/;

function emitsNothing() {
  if (runner.hasFlag(/^--noEmit$/)) return !runner.hasFlag(/^false$/);
  return process.argv.length === 2 && /^\s*"noEmit": *true/m.test(fs.readFileSync('tsconfig.json', 'utf8'));
}

module.exports = (entry) => {
  if (!runner.selected) return;
  const [, name] = /^.*\/node_modules\/(?:@[^/]+\/)?([^/]+)/.exec(entry);
  // A test may start the same program, and then needs what it does.
  const isStep = (program) => (process.env.npm_lifecycle_script ?? '').includes(program);
  if (LINTER.test(name) && isStep(name.replace(/-bin$/, '')) && !runner.hasFlag(/^--(write|fix)$/)) process.exit(0);
  if (/\/(vue-)?tsc(\.js)?$/.test(entry) && isStep('tsc') && emitsNothing()) process.exit(0);
  if (name === 'borp') return require('./node-test.hook.cjs').wrapper();
  if (name !== 'c8' && name !== 'nyc') return;
  if (['report', 'check-coverage'].includes(process.argv[2])) process.exit(0);
  if (['instrument', 'merge'].includes(process.argv[2])) return;
  runner.dropFlags(/^--(100|check-coverage|all)(=.*)?$/);
  const unmeasured = name === 'nyc' ? ['--silent=true', '--instrument=false'] : [];
  process.argv.splice(2, 0, '--check-coverage=false', '--all=false', ...unmeasured);
};
