import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished, vi } from 'vitest';
import { leadContent } from '../../src/extension/panel/lead-content.ts';
import { TaskContent } from '../../src/extension/panel/task-content.ts';
import { ASSETS } from '../fixtures/repository.ts';
import { startBrowser, THEMES } from './webview.ts';

const AXE = readFileSync(createRequire(import.meta.url).resolve('axe-core/axe.min.js'), 'utf8');

/** With `SCREENSHOTS` set to a folder, each audited state is saved there as a picture. */
const PICTURES = process.env.SCREENSHOTS;

export const eventually = (read) => expect.poll(read, { timeout: 60_000, interval: 25 });

/** One browser for a test file. Each panel closes with its test, which fails if the page has had a fault. */
export function sharedBrowser() {
  let browser;
  beforeAll(async () => void (browser = await startBrowser(ASSETS)));
  afterAll(() => browser?.close());

  async function open(api, contentOf, { act = () => undefined, ...options }) {
    const tab = await browser.newTab(options);
    /** What the panel asked of the editor. */
    const requests = [];
    const ports = {
      api: async () => api,
      readOnly: () => options.readOnly ?? false,
      act: async (request) => requests.push(request) && act(request),
      changed: () => tab.connection.refresh(),
    };
    const loading = tab.load(contentOf(ports));
    const watcher = api.watch(() => tab.connection.refresh());
    onTestFinished(async () => {
      watcher.dispose();
      await tab.close();
      expect(tab.faults).toEqual([]);
    });
    await loading;
    return Object.assign(tab, { requests }, controls(tab));
  }

  return {
    openTask: (api, id, options = {}) => open(api, (ports) => new TaskContent({ root: api.root, id }, ports), options),
    openLead: (api, options = {}) => open(api, leadContent, options),
    openContent: (api, content) => open(api, () => content, {}),
  };
}

function controls(tab) {
  const { page } = tab;
  const button = (name) => page.getByRole('button', { name, exact: true });

  /** Waits until nothing is being read. */
  async function settle() {
    const idle = () =>
      page.evaluate(
        () => new Promise((done) => requestAnimationFrame(() => done(!document.querySelector('[aria-busy=true]')))),
      );
    await vi.waitUntil(async () => (await idle()) && !tab.unanswered && idle(), { timeout: 60_000, interval: 20 });
  }

  async function violations(rules) {
    if (await page.evaluate(() => !window.axe)) await page.evaluate(AXE);
    // Checking contrast is slow, and a log's hundreds of plain lines are all drawn alike.
    const context = { exclude: ['.log .line:nth-child(n + 4):not(.found, .lit)', '.log .lit + .lit + .lit'] };
    const options = { context, resultTypes: ['violations'], preload: false, ...(rules && { runOnly: rules }) };
    const result = await page.evaluate(
      (how) => window.axe.run(how.context, how).then((all) => all.violations),
      options,
    );
    return result.flatMap(({ id, nodes }) =>
      nodes.slice(0, 3).map((node) => `${id}: ${node.html.slice(0, 120)} ${node.failureSummary}`),
    );
  }

  const picture = (name) => PICTURES && page.screenshot({ path: join(PICTURES, `${name}.png`) });

  /** No axe violation of any impact, and nothing cut off at 400 px. With `themes`, enough contrast in each of them. */
  async function audit(name, { themes = false, settled = true } = {}) {
    if (settled) await settle();
    await picture(name);
    expect.soft(await violations(), name).toEqual([]);
    for (const theme of themes ? Object.keys(THEMES).slice(1) : []) {
      await tab.setTheme(theme);
      await picture(`${name}-${theme}`);
      expect.soft(await violations(['color-contrast']), `${name}, ${theme}`).toEqual([]);
    }
    if (themes) await tab.setTheme('dark');
    const size = page.viewportSize();
    await page.setViewportSize({ width: 400, height: 800 });
    await picture(`${name}-narrow`);
    expect.soft(await page.evaluate(overflowing), `${name}, 400 px`).toEqual([]);
    await page.setViewportSize(size);
  }

  return {
    button,
    settle,
    audit,
    press: (name) => button(name).click(),
    tab: (name) => page.getByRole('tab', { name }).click(),
    see: (text) => page.getByText(text).first().waitFor(),
    status: (label) => page.getByRole('status').filter({ hasText: label }).waitFor(),
    keys: async (...keys) => {
      for (const key of keys) await page.keyboard.press(key);
    },
    focused: () => page.evaluate(() => document.activeElement.ariaLabel ?? document.activeElement.textContent),
  };
}

/** Runs in the page. Only a table may scroll sideways. */
function overflowing() {
  const isCutOff = (element) =>
    element.matches('dialog, footer') && element.getBoundingClientRect().bottom > innerHeight + 1;
  return [...document.querySelectorAll('html, main, footer, dialog, #dialog-body, nav, [role=tablist], .card, .lines')]
    .filter((element) => element.scrollWidth > element.clientWidth + 1 || isCutOff(element))
    .map((element) => element.outerHTML.slice(0, 80));
}
