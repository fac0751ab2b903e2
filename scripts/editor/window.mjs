import { mkdirSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { chromium } from 'playwright-core';
import { OFFLINE, provideChromium } from '../setup/chromium.mjs';
import { cleanEnvironment } from '../setup/environment.mjs';
import { startCodeServer } from './code-server.mjs';

/** For tests: code-server with a new profile, home and environment, and a blank Chromium page to open it in. */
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
    return { server, page: await context.newPage(), home: environment.COUNTERSIGN_HOME, close };
  } catch (error) {
    await close();
    throw error;
  }
}
