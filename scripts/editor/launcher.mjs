#!/usr/bin/env node
// Stands in for the VS Code executable: takes the arguments of @vscode/test-electron and runs its tests in code-server.
import { once } from 'node:events';
import { Problem, interrupted, main } from '../setup/run.mjs';
import { startWindow } from './window.mjs';

const LIMIT_MINUTES = 10;

const [folder, ...flags] = process.argv.slice(2);
const flag = (name) => flags.find((word) => word.startsWith(`--${name}=`)).slice(name.length + 3);

await main(async () => {
  const { server, page, faults, close } = await startWindow({
    env: {
      COUNTERSIGN_HOME: process.env.COUNTERSIGN_HOME,
      COUNTERSIGN_HUNK_SECONDS: process.env.COUNTERSIGN_HUNK_SECONDS,
    },
    extensions: flag('extensions-dir'),
  });
  try {
    let onExit;
    const exit = new Promise((resolve) => (onExit = resolve));
    await page.exposeFunction('codeAutomationExit', onExit);
    await page.exposeFunction('codeAutomationLog', (_level, parts) => console.log(...parts));
    const remote = (name) => [name, `vscode-remote://${new URL(server.origin).host}${encodeURI(flag(name))}`];
    const payload = [remote('extensionDevelopmentPath'), remote('extensionTestsPath'), ['skipWelcome', 'true']];
    await page.goto(`${server.urlOf(folder)}&payload=${encodeURIComponent(JSON.stringify(payload))}`);
    const cutShort = AbortSignal.any([interrupted, AbortSignal.timeout(LIMIT_MINUTES * 60_000)]);
    const failures = [once(cutShort, 'abort'), once(page, 'crash'), server.ended].map((event) => event.then(() => {}));
    const code = await Promise.race([exit, ...failures]);
    if (code === undefined) {
      throw new Problem(`${server.log()}The editor ended, or the host tests took over ${LIMIT_MINUTES} minutes.`);
    }
    if (faults.length) throw new Problem(`The extension logged errors:\n${faults.join('\n')}`);
    process.exitCode = code;
  } finally {
    await close();
  }
});
