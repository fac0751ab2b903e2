'use strict';
const fs = require('node:fs');
const path = require('node:path');
const runner = require('./runner.hook.cjs');

const VALUED =
  /^(-[rct]|--(root|config|dir|project|workspace|reporters?|outputFile|environment|pool|mode|shard|exclude|retry|testNamePattern|configLoader|\w+(Timeout|Workers|Concurrency)|\w+\.(?!enabled)[\w.]+))$/;
const OUTCOMES = { pass: 'passed', fail: 'failed' };

class Reporter {
  onInit(vitest) {
    this.vitest = vitest;
    this.report = runner.openReport('vitest');
    // Outside CI it writes a snapshot that is missing, and so passes a test that compares nothing.
    const snapshots = [vitest.snapshot?.options, vitest.config.snapshotOptions];
    for (const project of [vitest, ...(vitest.projects ?? [])]) {
      snapshots.push(project.config.snapshotOptions);
      project.config.bail = 0;
    }
    for (const options of snapshots) if (options?.updateSnapshot === 'new') options.updateSnapshot = 'none';
  }

  /** Its name before Vitest 3. */
  onFinished() {
    this.onTestRunEnd();
  }

  onTestRunEnd() {
    if (this.ended) return;
    this.ended = true;
    const key = (file) => `${file.filepath} ${file.projectName}`;
    const files = this.vitest.state.getFiles().sort((a, b) => key(a).localeCompare(key(b)));
    for (const file of files) this.write(file, file.filepath, []);
    if (!this.interrupted) this.report.end();
  }

  write(task, file, titles) {
    const { state, errors = [], note } = task.result ?? {};
    const message = note ?? errors.map((error) => error.stack || error.message).join('\n');
    for (const child of task.tasks ?? []) this.write(child, file, [...titles, child.name].filter(Boolean));
    // A worker that dies leaves its tests as they were.
    this.interrupted ||= state === 'run' || state === 'queued';
    if (!task.tasks) this.report.write({ file, titles, outcome: OUTCOMES[state] ?? 'skipped', message });
    else if (titles.length === 0 || errors.length > 0) {
      this.report.write({ file, titles, group: true, outcome: OUTCOMES[state] ?? 'skipped', message });
    }
  }
}

module.exports = () => {
  runner.claim();
  if (['bench', 'list', 'init'].includes(process.argv[2]) || runner.hasFlag(/^--(version|help)$/)) return;
  runner.dropFlags(/^(--(watch|run|ui)(=.*)?|-w)$/);
  if (['run', 'watch', 'dev'].includes(process.argv[2])) process.argv.splice(2, 1);
  if (!['related', 'typecheck'].includes(process.argv[2])) process.argv.splice(2, 0, 'run');
  else runner.addFlags('--run');

  // Vitest loads a reporter through Vite, which would not give it this module's state.
  const reporter = path.join(__dirname, `vitest-reporter-${process.pid}.mjs`);
  globalThis[Symbol.for('countersign.reporter')] = Reporter;
  fs.writeFileSync(reporter, "export default globalThis[Symbol.for('countersign.reporter')];");
  if (!runner.hasFlag(/^--reporter/)) runner.addFlags('--reporter=default');
  runner.addFlags(`--reporter=${reporter}`);
  if (runner.selected && process.argv[2] === 'run') narrow();
};

function narrow() {
  const filters = runner.takeOperands(VALUED, 3).map((filter) => filter.replace(/^\.\//, ''));
  const files = runner.selected
    .map(({ file }) => file)
    .filter((file) => filters.length === 0 || filters.some((filter) => file.includes(filter)));
  if (files.length === 0) process.exit(0);
  process.argv.splice(3, 0, ...new Set(files));
  runner.dropFlags(/^--(coverage(\.enabled)?|passWithNoTests)(=.*)?$/);
  runner.addFlags('--coverage.enabled=false', '--passWithNoTests');
  const names = runner.namePattern();
  if (names && !runner.hasFlag(/^(-t|--testNamePattern)\b/)) runner.addFlags(`--testNamePattern=${names}`);
}
