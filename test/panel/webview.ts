import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { basename, join } from 'node:path';
import { chromium } from 'playwright-core';
import { OFFLINE, provideChromium } from '../../scripts/setup/chromium.mjs';
import { pageHtml } from '../../src/extension/panel/html.ts';
import { PageConnection } from '../../src/extension/panel/page-connection.ts';
import colours from './theme-colours.json';

/** VS Code 1.114's default themes and their classes, in the order of each colour's values in theme-colours.json. */
export const THEMES = {
  dark: 'vscode-dark',
  light: 'vscode-light',
  'contrast-dark': 'vscode-high-contrast',
  'contrast-light': 'vscode-high-contrast-light vscode-high-contrast',
  '2026-dark': 'vscode-dark',
  '2026-light': 'vscode-light',
};

const FONTS = {
  'font-size': '13px',
  'font-family': 'system-ui, "Ubuntu", "Droid Sans", sans-serif',
  'editor-font-family': '"Droid Sans Mono", monospace',
};

function themeOf(name) {
  const at = Object.keys(THEMES).indexOf(name);
  const values = Object.entries(colours).map(([key, row]) => [key, row[at]]);
  return { className: THEMES[name], values: [...values, ...Object.entries(FONTS)] };
}

/** Runs in the page, and gives it what VS Code gives a webview. */
function install() {
  window.applyTheme = ({ className, values }) => {
    document.body.className = className;
    for (const [key, value] of values) document.documentElement.style.setProperty(`--vscode-${key}`, value);
  };
  window.acquireVsCodeApi = () => {
    const { name, theme, kept } = JSON.parse(decodeURIComponent(location.hash.slice(1)));
    window.applyTheme(theme);
    window.readKept = () => JSON.parse(sessionStorage[name] ?? 'null') ?? kept;
    return {
      postMessage: (message) => window.toHost(message),
      getState: window.readKept,
      setState: (state) => (sessionStorage[name] = JSON.stringify(state)),
    };
  };
}

/**
 * Plain Chromium as a stand-in for VS Code's webview: the built panel, under its own policy and a real theme, talking
 * to the extension's own `Session`. It costs a fraction of an editor window.
 */
export async function startBrowser(assets) {
  const server = createServer(async ({ url }, response) => {
    const name = basename(new URL(url, origin).pathname);
    const body = name
      ? await readFile(join(assets, name)).catch(() => undefined)
      : pageHtml(origin, (asset) => `/${asset}`);
    const type = name.endsWith('.css') ? 'text/css' : name.endsWith('.js') ? 'text/javascript' : 'text/html';
    response.writeHead(body ? 200 : 204, { 'content-type': type }).end(body);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const origin = `http://127.0.0.1:${server.address().port}`;
  const browser = await chromium.launch({ executablePath: await provideChromium(), args: OFFLINE });

  const context = await browser.newContext({ reducedMotion: 'reduce' });
  context.setDefaultTimeout(60_000);
  await context.addInitScript(install);
  /** The tab that each page shows now. Pages are used again, since a new one costs seconds. */
  const tabs = new Map();

  async function newPage() {
    const page = await context.newPage();
    const fault = (text) => tabs.get(page)?.faults.push(text);
    page.on('pageerror', (error) => fault(error.message));
    page.on('console', (message) => message.type() === 'error' && fault(message.text()));
    page.on('request', (request) => request.url().startsWith(origin) || fault(request.url()));
    await page.exposeFunction('toHost', async (message) => {
      const tab = tabs.get(page);
      // What the page showed before may still be asking.
      if (!tab?.connection) return;
      tab.unanswered++;
      await tab.connection.receive(message).catch((error) => fault(error.message));
      tab.unanswered--;
    });
    return page;
  }

  /** A blank tab. `load` shows `content` in it, as opening a panel does. `fresh` gives it a process of its own. */
  async function newTab({ theme = 'dark', width = 1100, height = 800, kept, fresh = false } = {}) {
    const page = (!fresh && context.pages().find((one) => !tabs.has(one))) || (await newPage());
    /** `faults` are uncaught errors, breaches of the policy and requests for anything else than the panel's files. */
    const tab = { page, connection: undefined, faults: [], largestMessage: 0, unanswered: 0 };
    tabs.set(page, tab);
    await page.setViewportSize({ width, height });
    const name = randomUUID();
    const address = `${origin}/?${name}#${encodeURIComponent(JSON.stringify({ name, theme: themeOf(theme), kept }))}`;
    function post(message) {
      const json = JSON.stringify(message);
      tab.largestMessage = Math.max(tab.largestMessage, json.length);
      // As in VS Code, a message to a page that is not there is lost.
      return page.evaluate((text) => window.postMessage(JSON.parse(text), '*'), json).catch(() => undefined);
    }
    return Object.assign(tab, {
      async load(content) {
        tab.connection = new PageConnection(content, post);
        tab.connection.refresh();
        await page.goto(address);
      },
      reload: () => page.reload(),
      kept: () => page.evaluate(() => window.readKept()),
      setTheme: (name) => page.evaluate((next) => window.applyTheme(next), themeOf(name)),
      async close() {
        tab.connection?.close();
        if (tabs.get(page) !== tab) return;
        tabs.delete(page);
        if (fresh) await page.close();
      },
    });
  }

  return {
    newTab,
    async close() {
      await browser.close();
      server.closeAllConnections();
      server.close();
    },
  };
}
