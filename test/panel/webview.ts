import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { basename, join } from 'node:path';
import { chromium } from 'playwright-core';
import { OFFLINE, provideChromium } from '../../scripts/setup/chromium.mjs';
import { pageHtml } from '../../src/extension/panel/html.ts';
import { Session } from '../../src/extension/panel/session.ts';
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
function install({ theme, kept }) {
  window.applyTheme = ({ className, values }) => {
    document.body.className = className;
    for (const [key, value] of values) document.documentElement.style.setProperty(`--vscode-${key}`, value);
  };
  window.acquireVsCodeApi = () => {
    window.applyTheme(theme);
    return {
      postMessage: (message) => window.toHost(message),
      getState: () => JSON.parse(sessionStorage.kept ?? 'null') ?? kept,
      setState: (state) => (sessionStorage.kept = JSON.stringify(state)),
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

  /** A blank tab. `load` shows `content` in it, as opening a panel does. */
  async function newTab({ theme = 'dark', width = 1100, height = 800, kept } = {}) {
    const page = await browser.newPage({ viewport: { width, height }, reducedMotion: 'reduce' });
    page.setDefaultTimeout(60_000);
    /** `faults` are uncaught errors, breaches of the policy and requests for anything else than the panel's files. */
    const tab = { page, session: undefined, faults: [], largestMessage: 0, unanswered: 0 };
    page.on('pageerror', (error) => tab.faults.push(error.message));
    page.on('console', (message) => message.type() === 'error' && tab.faults.push(message.text()));
    page.on('request', (request) => request.url().startsWith(origin) || tab.faults.push(request.url()));
    await page.exposeFunction('toHost', (message) => {
      tab.unanswered++;
      void tab.session
        .receive(message)
        .catch((error) => tab.faults.push(error.message))
        .finally(() => tab.unanswered--);
    });
    await page.addInitScript(install, { theme: themeOf(theme), kept });
    function post(message) {
      const json = JSON.stringify(message);
      tab.largestMessage = Math.max(tab.largestMessage, json.length);
      // As in VS Code, a message to a page that is not there is lost.
      return page.evaluate((text) => window.postMessage(JSON.parse(text), '*'), json).catch(() => undefined);
    }
    return Object.assign(tab, {
      async load(content) {
        tab.session = new Session(content, post);
        tab.session.refresh();
        await page.goto(origin);
      },
      reload: () => page.reload(),
      kept: () => page.evaluate(() => JSON.parse(sessionStorage.kept)),
      setTheme: (name) => page.evaluate((next) => window.applyTheme(next), themeOf(name)),
      async close() {
        tab.session?.close();
        await page.close();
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
