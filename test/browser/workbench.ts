import { basename } from 'node:path';
import type { Locator } from 'playwright-core';
import { until } from '../host/until.ts';

/** Drives a VS Code window as a person does: by the palette, prompts, dialogs and what the panel shows. */
export function workbench({ page, faults, command, screenshot }) {
  const input = page.locator('.quick-input-widget');
  const panel = page.locator('iframe.webview.ready:visible').contentFrame().frameLocator('#active-frame');
  const see = (within: Locator, text: string | RegExp) => within.filter({ hasText: text }).first().waitFor();
  const thread = (text: string | RegExp) => page.locator('.review-widget:visible').filter({ hasText: text }).first();

  return {
    page,
    panel,
    faults,
    run: command,
    screenshot,
    /** How many of our commands the palette lists now. */
    async palette() {
      await page.keyboard.press('F1');
      await input.locator('input').fill('>Countersign: ');
      const rows = input.locator('.monaco-list-row');
      await see(rows, 'Delegate a Fix');
      const total = Number(await rows.first().getAttribute('aria-setsize'));
      await page.keyboard.press('Escape');
      return total;
    },
    async openFile(name: string) {
      // The list is drawn again when the search ends, which can swallow a click.
      await until(async () => {
        try {
          await command('Go to File...');
          await input.locator('input').fill(name, { timeout: 3000 });
          await input.locator('.monaco-list-row').filter({ hasText: name }).first().click({ timeout: 10_000 });
          await page.locator(`.editor-instance .monaco-editor.focused[data-uri$="${name}"]`).waitFor({ timeout: 5000 });
          return true;
        } catch {
          return false;
        }
      });
    },
    /** Waits for the prompt with this title, and answers it. Without `text` it takes what is offered. */
    async answer(title: string, text?: string) {
      await see(input.locator('.quick-input-title:visible'), title);
      if (text !== undefined) await input.locator('input').fill(text);
      await input.locator('input').press('Enter');
    },
    /** The dialog writes a folder of its own over what is typed too early, and does not show when it is ready. */
    async chooseFile(title: string, path: string) {
      await see(input.locator('.quick-input-title:visible'), title);
      const field = input.locator('input');
      await until(async () => {
        try {
          await field.fill(path, { timeout: 1000 });
          await input.locator('.monaco-list-row', { hasText: basename(path) }).waitFor({ timeout: 2000 });
          await field.press('Enter', { timeout: 1000 });
          await input.waitFor({ state: 'hidden', timeout: 2000 });
        } catch {
          // It is tried again for as long as the dialog is open.
        }
        return input.isHidden();
      });
    },
    async pick(title: string, label: string) {
      await see(input.locator('.quick-input-title:visible'), title);
      await input.locator('.monaco-list-row').filter({ hasText: label }).first().click();
    },
    seePrompt: (text: string | RegExp) => see(page.locator('.quick-input-widget:visible'), text),
    async choose(message: string | RegExp, button: string) {
      const dialog = page.locator('.monaco-dialog-box').filter({ hasText: message });
      await dialog.getByRole('button', { name: button, exact: true }).click();
    },
    notification: (text: string | RegExp) => page.locator('.notification-list-item').filter({ hasText: text }).first(),
    row: (text: string | RegExp) => page.locator('.sidebar .monaco-list-row').filter({ hasText: text }).first(),
    press: (name: string | RegExp) => panel.getByRole('button', { name, exact: true }).click(),
    tab: (name: string) => panel.getByRole('tab', { name }).click(),
    seeStatus: (label: string) => see(panel.getByRole('status'), label),
    seeInPanel: (text: string | RegExp) => see(panel.locator('body'), text),
    /** Goes through the checklist. A change that is not clear takes a `reason`. */
    async accept(reason?: string) {
      const checklist = panel.getByRole('dialog');
      if (reason) await checklist.getByRole('textbox').fill(reason);
      await checklist.getByRole('button', { name: /^(Accept|Approve)( Anyway)?$/ }).click();
    },
    thread,
    /** A thread that has scrolled away is still in the page, so this waits until its heading is on the screen. */
    async seeThread(text: string | RegExp) {
      const isOnTop = (head: Element) => {
        const { left, top } = head.getBoundingClientRect();
        return head.contains(document.elementFromPoint(left + 20, top + 10));
      };
      await until(() => thread(text).locator('.head').evaluate(isOnTop));
    },
    /** Writes in a thread's reply box, and presses one of the buttons below it. */
    async reply(text: string | RegExp, words: string, button: string) {
      await thread(text).getByRole('button', { name: 'Comment…' }).click();
      await thread(text).locator('.monaco-editor.focused').waitFor();
      await page.keyboard.insertText(words);
      await thread(text).locator('.monaco-button:not(.disabled)', { hasText: button }).click();
    },
    async scrollDiffUp() {
      const diff = page.locator('.multiDiffEditor');
      const slider = diff.locator('> * > .monaco-scrollable-element > .scrollbar.vertical .slider');
      await diff.hover();
      await until(async () => {
        await page.mouse.wheel(0, -1000);
        return slider.evaluate(({ offsetTop }) => offsetTop === 0);
      });
    },
    selectFinding: (name: string) => panel.getByRole('navigation').getByRole('button', { name }).click(),
    seeFinding: (name: string | RegExp) => panel.getByRole('article').getByRole('heading', { name }).waitFor(),
    seeInStatusBar: (text: string | RegExp) => see(page.locator('.statusbar-item'), text),
    /** Types at the end of a line of the active editor, and leaves the buffer unsaved. */
    async typeAt(line: number, text: string) {
      await page.keyboard.press('Control+G');
      await input.locator('input').fill(`:${line}`);
      await page.keyboard.press('Enter');
      await page.keyboard.press('End');
      await page.keyboard.insertText(text);
      await page.locator('.tab.active.dirty').waitFor();
    },
    async reload() {
      await Promise.all([page.waitForEvent('load'), command('Developer: Reload Window')]);
      await page.locator('.part.statusbar').waitFor();
    },
    /** Closes whatever a test has left open. */
    async clear() {
      await page.keyboard.press('Escape');
      await command('View: Close All Editors');
      const discard = page.getByRole('button', { name: "Don't Save" });
      if (await page.locator('.tab.dirty').count()) await discard.click();
      if (await page.locator('.notification-toast').count()) await command('Notifications: Clear All Notifications');
      if (await page.locator('.part.panel').isVisible()) await command('View: Toggle Panel Visibility');
    },
  };
}
