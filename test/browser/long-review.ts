import { expect, test, vi } from 'vitest';
import type { Shop } from './shop.ts';

const NAMES = Array.from({ length: 30 }, (_, index) => `f${String(index + 1).padStart(2, '0')}.js`);
const IMPORT = "const { exec } = require('node:child_process');\n";
const inject = (name) =>
  `exports.${name} = (req) => {\n  const ${name} = req.query.${name};\n  exec('ls ' + ${name});\n};\n`;
const FAULTY = { 'f03.js': IMPORT + inject('upper') + inject('lower'), 'f20.js': IMPORT + inject('third') };
const FILES = Object.fromEntries(NAMES.map((name, at) => [`lib/${name}`, FAULTY[name] ?? `exports.value = ${at};\n`]));

/** Thirty added files, with three findings. */
export function longReview(shop: Shop) {
  const task = () => shop.cli('show', id);
  let id;

  test('thirty files are reviewed by keys alone', async () => {
    const { ui } = shop;
    const { page } = ui;
    const { keyboard } = page;
    shop.write(FILES);
    id = shop.cli('review', '--no-model', '--no-checks', '--goal', 'Thirty files').id;
    await ui.row(/Thirty files.*Blocked/).waitFor();
    await ui.reload();
    await ui.run('Countersign: Open Task');
    await ui.seePrompt('Thirty files');
    await keyboard.press('Enter');
    await ui.seeInPanel('Not ready to approve');
    await ui.screenshot('first-screen');

    for (const name of NAMES) {
      await keyboard.press('Alt+M');
      // From the twentieth file on, the keys come faster than the files open.
      if (name < 'f20') await page.locator('.editor-group-container.active .tab.active', { hasText: name }).waitFor();
      if (name === 'f04.js') await ui.screenshot('files');
    }
    await keyboard.press('Alt+M');
    await page.locator('.pane-header', { hasText: '30 of 30 files viewed' }).waitFor();

    // The upper finding's thread gives way to the lower one's, which shows where the value comes from.
    await keyboard.press('Alt+J');
    await ui.seeThread("exec('ls ' + lower)");
    expect(await ui.thread("exec('ls ' + lower)").innerText()).toMatch(/req\.query\.lower/);
    await expect.poll(() => page.locator('.review-widget:visible').count()).toBe(1);
    await keyboard.press('Alt+Y');
    await ui.answer('Confirm Finding', 'It is real');
    await ui.row('Confirmed').waitFor();

    await ui.run('Countersign: Filter Findings');
    await ui.pick('Filter Findings', 'open');
    await keyboard.press('Enter');
    await page.getByText('Showing only: open').waitFor();
    const tree = page.locator('.sidebar .monaco-list:focus', { hasText: 'f20.js' });
    const focusTree = () => ui.run('Countersign: Focus on Review View').then(() => tree.waitFor());
    await ui.row('Confirmed').waitFor({ state: 'detached' });
    await focusTree();
    await vi.waitFor(async () => {
      await keyboard.press('End');
      await tree.locator('.focused', { hasText: 'third' }).waitFor({ timeout: 2000 });
    }, 60_000);
    await keyboard.press('Alt+X');
    await ui.seePrompt(/Dismiss Finding.*req\.query\.third/s);
    await keyboard.press('Escape');
    await focusTree();
    await keyboard.press('Home');
    await keyboard.press('Control+A');
    await tree.locator('.selected').nth(3).waitFor();
    await keyboard.press('Alt+X');
    await ui.answer('Dismiss 2 Findings', 'Only admins reach it');
    await expect.poll(() => task().findings.filter(({ status }) => status === 'dismissed').length).toBe(2);
    await ui.run('Countersign: Filter Findings');
    await ui.pick('Filter Findings', 'open');
    await keyboard.press('Enter');
    await page.getByText('Showing only').waitFor({ state: 'hidden' });
    await keyboard.press('Alt+A');
    await ui.panel.getByRole('dialog').waitFor();
  });

  test('all the changes stay on screen after a preview of an added file, and a tick goes when its file changes', async () => {
    const { ui } = shop;
    const { page } = ui;
    shop.write(FILES);
    shop.write({ 'lib/f20.js': IMPORT + inject('fourth') });
    shop.cli('recheck', id);
    await ui.row('Thirty files').click();
    await ui.seeInPanel('29 of 30 files viewed');
    const findings = ui.panel.locator('nav .finding');
    const errors = [];
    page.on('console', (message) => /is disposed/.test(message.text()) && errors.push(message.text()));
    for (let time = 0; time < 3; time++) {
      await ui.press('Open All Changes');
      await page.locator('.multiDiffEntry:visible .view-line').first().waitFor();
      await findings.nth(time % 2 ? 0 : 1).click();
      await page.locator('.tab.active', { hasText: /^f\d\d\.js/ }).waitFor();
      // VS Code polls a webview for the focus, and would give it back to the panel after so quick a press.
      await page.waitForTimeout(1000);
    }
    await ui.press('Open All Changes');
    await page.locator('.editor-group-container.active .multiDiffEntry:visible .view-line').first().waitFor();
    for (const name of ['lower', 'fourth']) {
      await page.keyboard.press('Alt+J');
      await ui.seeThread(`exec('ls ' + ${name})`);
    }
    expect(errors).toEqual([]);

    await ui.run('Comments: Focus on Comments View');
    const lines = async () => (await page.locator('.comments-panel').innerText()).match(/Ln \d+/g)?.toSorted();
    await expect.poll(lines, { timeout: 30_000 }).toEqual(['Ln 4', 'Ln 4', 'Ln 8']);
    // The last key may still be scrolling the diff, which would open it again.
    await page.waitForTimeout(2000);
    await ui.run('View: Close All Editors');
    await expect.poll(() => page.locator('.comments-panel .monaco-list-row').count(), { timeout: 30_000 }).toBe(0);
    shop.closeTasks();
  });
}
