// node scripts/bench.mjs panel [--rounds N]. docs/benchmarks.md has the method.
import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { cpus, loadavg, tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { apiOf } from '../../src/api/client.ts';
import { startCore } from '../../src/extension/core/process.ts';
import { TaskContent } from '../../src/extension/panel/task-content.ts';
import { FAILURE, ledgerOf, lengthen } from '../../test/panel/long-ledger.ts';
import { startBrowser } from '../../test/panel/webview.ts';
import { git } from './workspace/repository.ts';

const ASSETS = join(import.meta.dirname, '../../dist');
const PATH = 'add.js';
const SIZES = {
  small: { findings: 5, events: 100, logBytes: 5e4 },
  large: { findings: 500, events: 20_000, logBytes: 50e6 },
};
const [MOST_RATIO, MOST_HEAP_MB] = [2, 100];

const { values } = parseArgs({ options: { rounds: { type: 'string', default: '7' } }, strict: false });
const rounds = Number(values.rounds);
if (!Number.isInteger(rounds) || rounds < 1) {
  console.error('--rounds takes a whole number from 1.');
  process.exit(2);
}

const folder = realpathSync(mkdtempSync(join(tmpdir(), 'cs-bench-')));
const [root, home] = [join(folder, 'repo'), join(folder, 'state')];

/** The core in a new process, as the editor runs it, which has read no ledger yet. */
async function withApi(work) {
  process.env.COUNTERSIGN_HOME = home;
  const nothing = () => undefined;
  const editor = {
    assets: ASSETS,
    modelChoices: () => ({}),
    unsavedFiles: () => [],
    changed: nothing,
    onRecovery: nothing,
  };
  const { core, end } = startCore(editor, console.error);
  try {
    await core.trust();
    return await work(apiOf({ ...(await core.open(root)), call: (name, input) => core.call(root, name, input) }));
  } finally {
    end();
  }
}

async function makeTasks() {
  await mkdir(root);
  git(root, ['init', '-q']);
  await writeFile(join(root, PATH), 'export function add(a, b) {\n  return a - b;\n}\n');
  git(root, ['add', '.']);
  git(root, ['-c', 'user.name=Bench', '-c', 'user.email=bench@example.com', 'commit', '-qm', 'Start']);
  await writeFile(join(root, PATH), 'export function add(a, b) {\n  return a + b;\n}\n');
  return withApi(async (api) => {
    const ids = {};
    for (const [name, size] of Object.entries(SIZES)) {
      const { id, budget } = await (await api.review({ brief: { noModel: true, noChecks: true } })).done;
      const before = [{ type: 'review-retried', by: 'Bench', lenses: [], budget }];
      await lengthen(await ledgerOf(home, id), {
        ...size,
        path: PATH,
        before,
        after: [{ type: 'round-ended', problem: null }],
      });
      ids[name] = id;
    }
    return ids;
  });
}

/** Runs in the page: resolves in the frame that shows the list, and the cited lines of both the log and the diff. */
function untilShown(failure) {
  const shown = () =>
    document.querySelector('.finding') &&
    document.querySelector('.added mark') &&
    document.querySelector('.log mark')?.textContent === failure;
  return new Promise((resolve) => {
    const look = () => requestAnimationFrame(() => (shown() ? resolve(undefined) : look()));
    look();
  });
}

/** Uses every part of the panel that grows with the task, and gives the most that its heap then held. */
async function heapAfterUse(page) {
  const devtools = await page.context().newCDPSession(page);
  let most = 0;
  const sample = async () => {
    await page.waitForFunction(() => !document.querySelector('[aria-busy=true]'));
    const { usedSize, embedderHeapUsedSize = 0 } = await devtools.send('Runtime.getHeapUsage');
    most = Math.max(most, (usedSize + embedderHeapUsedSize) / 1e6);
  };
  await page.getByRole('searchbox').fill('adds up');
  await page.locator('.found').waitFor();
  await sample();
  await page.locator('.finding').first().focus();
  for (let step = 0; step < 40; step++) {
    await page.keyboard.press(step < 12 ? 'End' : 'ArrowUp');
    await sample();
  }
  await page.getByRole('tab', { name: 'Activity' }).click();
  await sample();
  for (let step = 0; step < 10 && (await page.getByText('Older').count()); step++) {
    await page.getByText('Older').click();
    await sample();
  }
  return most;
}

async function open(browser, api, id, then) {
  const tab = await browser.newTab({ fresh: true });
  const ports = { api: async () => api, readOnly: () => false, act: async () => undefined, changed: () => undefined };
  const start = performance.now();
  await tab.load(new TaskContent({ root, id }, ports));
  await tab.page.evaluate(untilShown, FAILURE);
  const milliseconds = performance.now() - start;
  await then?.(tab);
  await tab.close();
  if (tab.faults.length) throw new Error(`The panel failed: ${tab.faults.join('; ')}`);
  return milliseconds;
}

const median = (all) => all.toSorted((a, b) => a - b)[all.length >> 1];

const browser = await startBrowser(ASSETS);
try {
  const ids = await makeTasks();
  const times = { cold: { small: [], large: [] }, listed: { small: [], large: [] } };
  const use = {};
  // The first page that a browser opens pays for fonts and compilation, which belong to neither task.
  await withApi((api) => open(browser, api, ids.small));
  for (let round = 0; round < rounds; round++) {
    for (const name of round % 2 ? ['large', 'small'] : ['small', 'large']) {
      await withApi(async (api) => times.cold[name].push(await open(browser, api, ids[name])));
      await withApi(async (api) => {
        await api.list();
        const measureUse = async (tab) =>
          (use[name] ??= { heap: await heapAfterUse(tab.page), message: tab.largestMessage });
        times.listed[name].push(await open(browser, api, ids[name], measureUse));
      });
    }
  }
  const verdict = (met) => (met ? 'met' : 'MISSED');
  const timeRow = (label, { small, large }) => {
    const ratio = median(large.map((time, round) => time / small[round]));
    const figures = [small, large].map((all) => `${median(all).toFixed(0)} ms`);
    return [label, ...figures, `${ratio.toFixed(2)}×, at most ${MOST_RATIO}×: ${verdict(ratio <= MOST_RATIO)}`];
  };
  const heaps = [use.small, use.large].map(({ heap }) => `${heap.toFixed(0)} MB`);
  const table = [
    ['The review panel', '5 findings', '500 findings', ''],
    timeRow('Opens, ledger not yet read', times.cold),
    timeRow('Opens, listed in the sidebar', times.listed),
    ['Peak heap in use', ...heaps, `under ${MOST_HEAP_MB} MB: ${verdict(use.large.heap < MOST_HEAP_MB)}`],
    ['Largest message', ...[use.small, use.large].map(({ message }) => `${(message / 1000).toFixed(0)} kB`), ''],
  ];
  for (const [label, small, large, target] of table) {
    console.log(`${label.padEnd(30)}${small.padStart(11)}${large.padStart(14)}  ${target}`);
  }
  console.log(`Medians of ${rounds} rounds, on ${cpus().length} cores at a load of ${loadavg()[0].toFixed(1)}.`);
} finally {
  await browser.close();
  rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
}
