import { mkdirSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { chromium } from 'playwright-core';
import { OFFLINE, provideChromium } from '../setup/chromium.mjs';
import { cleanEnvironment } from '../setup/environment.mjs';
import { startCodeServer } from './code-server.mjs';

/** What marks a logged error as ours: a frame of our code, our view, or what the core's process wrote. */
const OURS = /dist[\\/](extension|core)\.js|countersign\.tasks|Countersign: /;

/**
 * For tests: code-server with a new profile, home and environment, and a blank Chromium page to open it in. `faults`
 * gathers the errors that the extension logs or causes.
 */
export async function startWindow({ env, ...options }) {
  const profile = realpathSync(mkdtempSync(join(tmpdir(), 'cs-editor-')));
  const HOME = join(profile, 'home');
  mkdirSync(HOME);
  const environment = cleanEnvironment({ HOME, COUNTERSIGN_HOME: join(profile, 'state'), ...env });
  let server, browser;
  async function close() {
    await browser?.close();
    await server?.stop();
    rmSync(profile, { recursive: true, force: true, maxRetries: 5 });
  }
  try {
    server = await startCodeServer({ ...options, profile, env: environment });
    const executablePath = await provideChromium();
    browser = await chromium.launch({ executablePath, args: OFFLINE, handleSIGINT: false });
    const context = await browser.newContext({ viewport: { width: 1440, height: 900 } });
    context.setDefaultTimeout(90_000);
    const page = await context.newPage();
    const faults = [];
    const note = (text) => OURS.test(text) && faults.push(text);
    page.on('console', (message) => message.type() === 'error' && note(message.text()));
    page.on('pageerror', (error) => note(error.stack ?? error.message));
    return { server, page, faults, home: environment.COUNTERSIGN_HOME, close };
  } catch (error) {
    await close();
    throw error;
  }
}
