// node scripts/test.mjs [STEP]... [TEST FILE]... runs the named steps, or all but `slow`, each with its own set-up.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { hasDesktop } from './editor/desktop.mjs';
import { provideChromium } from './setup/chromium.mjs';
import { cleanEnvironment } from './setup/environment.mjs';
import { commandOf, providePackages } from './setup/packages.mjs';
import { ROOT } from './setup/paths.mjs';
import { NODE, providePrograms } from './setup/programs.mjs';
import { Problem, interrupted, main, run, say } from './setup/run.mjs';
import { provideToolchains } from './setup/toolchains.mjs';
import { packageExtension } from './vsix.mjs';

const words = process.argv.slice(2);
const testFiles = words.filter((word) => /[/.]/.test(word));
const home = mkdtempSync(join(tmpdir(), 'cs-state-'));
const env = cleanEnvironment({ COUNTERSIGN_HOME: home, COUNTERSIGN_TEST_NODE: process.execPath });

const node = (name, ...args) => run(NODE, args, { env, name });
const tool = (name, ...args) => node(name, commandOf(name), ...args);
const vitest = (project, ...more) => tool('vitest', 'run', '--project', project, ...more, ...testFiles);

async function downloadedVSCode() {
  if (!hasDesktop()) return undefined;
  const { downloadAndUnzipVSCode } = await import('@vscode/test-electron');
  say('Looking for the current VS Code, to download it into .vscode-test.');
  return downloadAndUnzipVSCode({ cachePath: join(ROOT, '.vscode-test'), timeout: 10_000 }).catch((error) =>
    say(`VS Code cannot be downloaded (${error.message ?? error}), so the host tests use code-server.`),
  );
}

let chromium;

/** The first call starts the install, which then goes on beside the steps that do not need it. */
function provideBrowser() {
  return (chromium ??= provideChromium().then((program) => (env.COUNTERSIGN_TEST_CHROMIUM = program)));
}

/** The names of the toolchains that could not be installed, once the install has ended. */
let missingToolchains;

const integration = (filter) => ({
  after: ['build'],
  needs: ['sandbox', 'postgresql'],
  toolchains: true,
  async run() {
    await missingToolchains;
    await vitest('integration', ...filter);
  },
});

/** A step that is `aside` leaves a core idle, so the next ones start without waiting for it. */
const STEPS = {
  format: { aside: true, run: () => tool('prettier', '--check', '--log-level=warn', '.') },
  types: { run: () => node('tsc', commandOf('typescript', 'tsc')) },
  lint: {
    async run() {
      await tool('oxlint', '--type-aware', 'src', 'webview-ui');
      await tool('oxlint', 'test', 'scripts');
    },
  },
  layers: { run: () => node('The layer check', 'scripts/layers.mjs') },
  build: { run: () => run(process.execPath, ['scripts/build.mjs'], { env, name: 'npm run build' }) },
  unit: { run: () => vitest('unit') },
  integration: integration(testFiles.length > 0 ? [] : ['--tagsFilter=!slow']),
  slow: { ...integration(['--tagsFilter=slow']), onRequest: true },
  package: { after: ['build'], run: packageExtension },
  browser: {
    after: ['build', 'package'],
    needs: ['sandbox', 'code-server'],
    browser: true,
    aside: true,
    async run() {
      await provideBrowser();
      await vitest('browser');
    },
  },
  panel: {
    after: ['build'],
    needs: ['sandbox'],
    browser: true,
    async run() {
      await provideBrowser();
      await vitest('panel');
    },
  },
  host: {
    after: ['build'],
    needs: ['sandbox'],
    async run() {
      const desktop = await downloadedVSCode();
      if (!desktop) await Promise.all([providePrograms(['code-server']), provideBrowser()]);
      const args = ['scripts/host-tests.mjs', desktop ?? join(ROOT, 'scripts/editor/launcher.mjs')];
      // Measuring hunks would run the tests of each task ten times more.
      await run(NODE, args, { env: { ...env, COUNTERSIGN_HUNK_SECONDS: '0' }, name: 'The host tests' });
    },
  },
};

function chosenSteps() {
  const names = words
    .filter((word) => !testFiles.includes(word))
    .flatMap((word) => (word === 'fast' ? ['types', 'lint', 'layers', 'unit'] : [word]));
  const unknown = names.find((name) => !Object.hasOwn(STEPS, name));
  if (unknown || (names.length === 0 && testFiles.length > 0)) {
    const problem = unknown ? `There is no step "${unknown}"` : 'Name a step before a test file';
    throw new Problem(`${problem}. The steps are: ${Object.keys(STEPS).join(', ')}, fast.`, 2);
  }
  const wanted = names.flatMap((name) => [name, ...(STEPS[name].after ?? [])]);
  return Object.entries(STEPS).filter(([name, step]) => (names.length === 0 ? !step.onRequest : wanted.includes(name)));
}

const results = new Map();

async function timed(name, action) {
  say(`\n── ${name}`);
  results.set(name, { outcome: 'RUNNING', time: '' });
  const start = performance.now();
  const outcome = await action().then(
    () => 'passed',
    (error) => {
      interrupted.throwIfAborted();
      say(error instanceof Problem ? error.message : error);
      return 'FAILED';
    },
  );
  results.set(name, { outcome, time: `${((performance.now() - start) / 1000).toFixed(1)} s` });
}

const passed = (name) => results.get(name).outcome === 'passed';

await main(async () => {
  const steps = chosenSteps();
  await timed('set-up', async () => {
    await Promise.all([providePrograms(['node', ...steps.flatMap(([, step]) => step.needs ?? [])]), providePackages()]);
    if (steps.some(([, step]) => step.toolchains)) missingToolchains = provideToolchains();
    if (steps.some(([, step]) => step.browser)) provideBrowser().catch(() => undefined);
  });
  // A failure stops only the steps that need its result, so one run shows everything that is wrong.
  const aside = [];
  for (const [name, step] of steps) {
    if (!['set-up', ...(step.after ?? [])].every(passed)) results.set(name, { outcome: 'NOT RUN', time: '' });
    else if (step.aside) aside.push(Promise.allSettled([timed(name, step.run)]));
    else await timed(name, step.run);
  }
  await Promise.all(aside);
  interrupted.throwIfAborted();
  say('');
  for (const [name, { outcome, time }] of results) say(`${name.padEnd(13)}${outcome.padEnd(8)}${time.padStart(8)}`);
  const missing = (await missingToolchains) ?? [];
  if (missing.length > 0) say(`\nSkipped the tests that need ${missing.join(', ')}, which could not be installed.`);
  if (![...results.keys()].every(passed)) process.exitCode = 1;
});
rmSync(home, { recursive: true, force: true, maxRetries: 5 });
