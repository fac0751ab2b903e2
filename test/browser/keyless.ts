import { expect, test } from 'vitest';
import { CART, type Shop } from './shop.ts';

/** What a new user meets: a folder that is not trusted yet, and no key. */
export function keyless(shop: Shop) {
  test('in Restricted Mode nothing runs, and an earlier task can be read', async () => {
    const { ui } = shop;
    await ui.page.getByText('Nothing runs in Restricted Mode').waitFor();
    await shop.openFix('An earlier task', 'echo earlier > earlier.txt');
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

  test('the sample offers a labelled replay, whose finding can be confirmed and dismissed', async () => {
    const { ui } = shop;
    await ui.run('Countersign: Delegate a Fix');
    await ui.pick('Delegate a Fix', 'Replay the Sample Fix');
    await ui.seeStatus('Blocked');
    await ui.panel.locator('header').getByText('Replay').waitFor();
    await ui.row('Replay · Blocked').waitFor();
    await ui.panel.locator('mark').first().waitFor();
    for (const tab of ['Changes', 'Checks', 'Coverage', 'Activity', 'Findings']) {
      await ui.tab(tab);
      await ui.panel
        .getByRole('tabpanel', { name: tab })
        .getByText(/cart\.js|exact to the cent/)
        .first()
        .waitFor();
      await ui.screenshot(`replay-${tab}`);
    }

    await ui.press('Confirm…');
    await ui.answer('Confirm Finding', '');
    await ui.seeInPanel('Confirmed by');
    expect(shop.newest().verdict).toBe('blocked');
    await ui.press('Dismiss…');
    await ui.answer('Dismiss Finding', 'The form checks it');
    await ui.seeInPanel('1 dismissed');
    expect(shop.newest().findings[0].decided).toMatchObject({ decision: 'dismissed', reason: 'The form checks it' });

    await ui.press('Reject');
    await ui.seeStatus('Rejected');
    expect(shop.git('status', '--porcelain')).toBe('');
    expect(shop.model.requests).toEqual([]);
  });

  test('Review My Changes saves first and needs no key', async () => {
    const { ui } = shop;
    const manifest = { ...JSON.parse(shop.read('package.json')), devDependencies: { 'left-pad': '^1.3.0' } };
    shop.write({ 'package.json': `${JSON.stringify(manifest, null, 2)}\n` });
    await ui.openFile('cart.js');
    await ui.typeAt(11, ' // unsaved');
    await ui.run('Countersign: Review My Changes');
    await ui.choose('Save 1 file first?', 'Save and Continue');
    await ui.press('Check without it');
    await ui.panel.getByRole('button', { name: /^Approve/ }).waitFor();
    await ui.seeInPanel('This review is model-free');
    await ui.tab('Changes');
    await ui.panel.locator('.line.added', { hasText: '// unsaved' }).waitFor();
    await ui.panel.locator('figure', { hasText: 'left-pad' }).getByText('No import found').first().waitFor();
    await ui.tab('Findings');
    await ui.screenshot('review');

    await ui.press('Request Changes…');
    await ui.answer('Request Changes', 'Drop the dependency');
    await ui.seeStatus('Changes requested');
    expect(shop.read('src/cart.js')).toBe(CART.replace('(line), 0);', '(line), 0); // unsaved'));
    expect(shop.model.requests).toEqual([]);
  });
}
