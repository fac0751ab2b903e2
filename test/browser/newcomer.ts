import { expect, test, vi } from 'vitest';
import type { Shop } from './shop.ts';

/** What a new user meets: a folder that is not trusted yet, and no key. */
export function newcomer(shop: Shop) {
  test('in Restricted Mode nothing runs, and an earlier task can be read', async () => {
    const { ui } = shop;
    await ui.page.getByText('Nothing runs in Restricted Mode').waitFor();
    await shop.openFix('An earlier task', 'echo earlier > earlier.txt', '--no-checks');
    await ui.seeInPanel('Restricted Mode');
    await ui.panel.locator('.line.added', { hasText: 'earlier' }).waitFor();
    expect(await ui.panel.getByRole('button', { name: /^Accept/ }).count()).toBe(0);
    await ui.screenshot('restricted');

    await ui.run('Countersign: Review My Changes');
    await ui.notification('Restricted Mode').getByRole('button', { name: 'Manage Workspace Trust' }).click();
    expect(shop.newest().kind).toBe('fix');
    await ui.page
      .locator('.workspace-trust-editor')
      .getByRole('button', { name: /^Trust/ })
      .first()
      .click();
    await ui.page.locator('.statusbar-item', { hasText: 'Restricted Mode' }).waitFor({ state: 'detached' });
    await ui.run('View: Close All Editors');
    await ui.row('An earlier task').click();
    await ui.press('Reject');
    await ui.seeStatus('Rejected');
  });

  test('the walkthrough opens, and the sample offers a labelled replay, whose finding is reproduced and mended', async () => {
    const { ui } = shop;
    // On a slow machine VS Code can take longer to read the walkthrough than the command waits.
    await vi.waitFor(
      async () => {
        await ui.run('Countersign: Get Started');
        await ui.page.locator('.getting-started-step', { hasText: 'Watch a task' }).waitFor({ timeout: 8000 });
      },
      { timeout: 90_000 },
    );
    await ui.screenshot('walkthrough');
    // The walkthrough takes the focus when its page has loaded, which closes a list that is open.
    await vi.waitFor(
      async () => {
        await ui.run('Countersign: Delegate a Fix');
        await ui.page
          .locator('.quick-input-widget .monaco-list-row', { hasText: 'Replay the Sample Fix' })
          .click({ timeout: 8000 });
      },
      { timeout: 90_000 },
    );
    await ui.page.locator('.tab', { hasText: 'Three pens' }).waitFor();
    // The walkthrough that was asked for first can open late, in front of the task.
    await ui.row('Replay · Blocked').click();
    await ui.seeStatus('Blocked');
    await ui.panel.locator('header').getByText('Replay').first().waitFor();
    await ui.panel.getByRole('article').getByText('Reproduced').first().waitFor();
    await ui.screenshot('replay');

    await ui.press('Open in Diff');
    await ui.thread('refund').getByRole('button', { name: 'Add the Reproducing Test' }).click();
    await ui.seeInPanel("Round 2, with the challenger's test");
    await ui.seeStatus('Blocked');
    expect(shop.newest()).toMatchObject({ proof: 'failing', files: [{}, {}, { path: 'test/quantity.test.js' }] });

    await ui.selectFinding('gives a refund');
    await ui.press('Mark to Send Back');
    await ui.press('Send 1 Back…');
    await ui.press('Send Back');
    await ui.seeStatus('Clear');
    await ui.screenshot('mended');
    await ui.press('Reject');
    await ui.seeStatus('Rejected');
    expect(shop.git('status', '--porcelain')).toBe('');
    expect(shop.model.requests).toEqual([]);
  });

  test('Set Up a Model asks again for a key that is rejected, and keeps the one that works', async () => {
    const { ui, model } = shop;
    await ui.run('Countersign: Set Up a Model');
    await ui.pick('Set Up a Model', 'Anthropic');
    await ui.seePrompt('Your API key');
    await ui.answer('Set Up a Model', 'a-wrong-dummy-key');
    await ui.seePrompt('rejected the API key');
    await ui.screenshot('rejected-key');
    await ui.answer('Set Up a Model', model.key);
    await ui.pick('Set Up a Model', 'sonnet');
    await ui.notification('Countersign uses claude-sonnet').waitFor();
  });
}
