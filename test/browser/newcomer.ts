import { expect, test } from 'vitest';
import { FIXED_CART, type Shop } from './shop.ts';

/** What a new user meets: a folder that is not trusted yet, and no key. */
export function newcomer(shop: Shop) {
  test('in Restricted Mode nothing runs, and an earlier task can be read', async () => {
    const { ui } = shop;
    await ui.page.getByText('Nothing runs in Restricted Mode').waitFor();
    expect(await ui.palette()).toBeLessThanOrEqual(15);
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
    await ui.run('Countersign: Get Started');
    const step = (title) => ui.page.locator('.getting-started-step', { hasText: title });
    await step('Watch a task').waitFor();
    await ui.screenshot('walkthrough');
    await step('Watch a task').click();
    await step('Watch a task').getByRole('button', { name: 'Replay the Sample Fix' }).click();
    await ui.seeStatus('Blocked');
    await ui.panel.locator('header').getByText('Replay').first().waitFor();
    await ui.panel.getByRole('article').getByText('Reproduced').first().waitFor();
    await ui.seeInPanel('Step 2 of 4');
    await ui.screenshot('replay');

    await ui.press('Open in Diff');
    await ui.thread('refund').getByRole('button', { name: 'Add the Reproducing Test' }).click();
    await ui.seeInPanel('Round 2, with a test added');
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
    await ui.run('Countersign: Get Started');
    await step('Accept, or roll back').locator('.complete').waitFor();
  });

  test('one click gives a first result with no key, of the last commit if nothing has changed since', async () => {
    const { ui } = shop;
    shop.commit({ 'src/cart.js': FIXED_CART });
    await ui.run('Countersign: Get Started');
    const step = ui.page.locator('.getting-started-step', { hasText: 'Review a change' });
    await step.click();
    await step.getByRole('button', { name: 'Review My Changes' }).click();
    await ui.row(/The last commit.*Clear/).waitFor();
    expect(shop.newest().files.map(({ path }) => path)).toEqual(['src/cart.js']);
    shop.closeTasks();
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
