import { installWithApt } from './apt.mjs';
import { isProgram, which } from './paths.mjs';
import { commandOf } from './packages.mjs';
import { Problem, run, say } from './run.mjs';

/** Arguments with which Chromium reaches nothing but this machine. */
export const OFFLINE = ['--disable-gpu', '--disable-quic', '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'];

const MAC_BROWSERS = ['Chromium', 'Google Chrome'].map((name) => `/Applications/${name}.app/Contents/MacOS/${name}`);

async function findChromium() {
  const chosen = process.env.COUNTERSIGN_TEST_CHROMIUM;
  if (chosen && !isProgram(chosen)) {
    throw new Problem(`COUNTERSIGN_TEST_CHROMIUM is ${chosen}, which is not a program. Correct it or unset it.`);
  }
  return (
    chosen ||
    which('chromium', 'google-chrome', 'google-chrome-stable') ||
    [...MAC_BROWSERS, (await import('playwright-core')).chromium.executablePath()].find(isProgram)
  );
}

async function installWithPlaywright() {
  say("Downloading Playwright's Chromium into its cache folder.");
  const args = [commandOf('playwright-core'), 'install', '--no-shell', 'chromium'];
  await run(process.execPath, args, { name: "Playwright's download" });
}

export async function provideChromium() {
  let found = await findChromium();
  for (const install of [() => installWithApt(['chromium']), installWithPlaywright]) {
    if (found) break;
    await install().catch((error) => say(error.message));
    found = await findChromium();
  }
  if (found) return found;
  throw new Problem(
    'These tests need Chromium, and none could be installed. Install Chromium or Google Chrome, and put it on ' +
      'PATH or set COUNTERSIGN_TEST_CHROMIUM to its program.',
  );
}
