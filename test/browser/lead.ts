import { expect, test } from 'vitest';
import type { Shop } from './shop.ts';

/** The overview and the records show the newcomer's replay, and the standing approval is the developer's. */
export function lead(shop: Shop) {
  test('the permissions name their rules, a command is tried, and the records show what happened', async () => {
    const { ui } = shop;
    shop.write({ '.countersign/policy.json': '{ "commands": { "deny": ["make deploy"] } }' });
    await ui.run('Countersign: Show Effective Permissions');
    await ui.panel
      .getByRole('listitem')
      .filter({ hasText: /Denied.*make deploy.*policy\.json/ })
      .waitFor();
    await ui.panel.getByLabel('Try a command').fill('ls && make deploy');
    await ui.press('Try');
    await ui.seeInPanel('Denied for the implementer');
    await ui.screenshot('permissions');
    shop.write({ '.countersign/policy.json': '{ "commands": { "deny": ["make release"] } }' });
    await ui.panel
      .getByRole('listitem')
      .filter({ hasText: /Denied.*make release/ })
      .waitFor();

    await ui.panel.getByText('touch test/allowed.js').waitFor();
    await ui.press('Take Back…');
    await ui.choose('Take back your consent', 'Take Back');
    await ui.panel.getByText('touch test/allowed.js').waitFor({ state: 'detached' });

    await ui.run('Countersign: Show Task Overview');
    await ui.panel.getByRole('row', { name: /Three pens.*Rejected/ }).waitFor();
    await ui.screenshot('overview');
    await ui.run('Countersign: Show Lens Records');
    await ui.panel
      .getByRole('row', { name: /correctness.*replay/ })
      .first()
      .waitFor();
  });

  test('an open review goes stale when another program changes its files', async () => {
    const { ui } = shop;
    shop.write({ 'notes.txt': 'one\n' });
    shop.cli('review', '--no-model', '--no-checks', '--goal', 'Take notes');
    await ui.run('Countersign: Show Task Overview');
    await ui.panel.getByRole('button', { name: 'Take notes' }).click();
    await ui.seeInPanel('Approve');
    shop.write({ 'notes.txt': 'two\n' });
    await ui.seeInPanel('The files have changed since this review');
  });

  test('Doctor finds the packaged sandbox in working order', async () => {
    const { ui } = shop;
    await ui.run('Countersign: Doctor');
    const output = ui.page.locator('.part.panel .view-lines', { hasText: /Sandbox\snetwork/ });
    expect(await output.innerText()).not.toContain('FAILED');
  });

  test("the extension's page is written for its user, has no dead link or picture, and leads to the installed manual", async () => {
    const { ui } = shop;
    await ui.run('View: Show Extensions');
    await ui.page.locator('.extension-list-item', { hasText: 'Countersign' }).first().click();
    await ui.seeInPanel('Open the Command Palette');
    expect(await ui.panel.locator('img:not([src^="https:"]), a:not([href^="https:"]):not([href^="#"])').count()).toBe(
      0,
    );
    await ui.screenshot('store');

    await ui.clear();
    await ui.page.locator('.activitybar').getByRole('tab', { name: 'Countersign' }).click();
    const view = ui.page.locator('.sidebar .pane', { hasText: 'Tasks' }).first();
    await view.hover();
    await view.getByRole('button', { name: 'More Actions' }).click();
    // A menu takes no click in its first moments.
    await ui.page.getByRole('menuitem', { name: 'Open the Manual' }).click({ delay: 300 });
    const drawn = () => ui.panel.locator('img').evaluateAll((all) => all.map(({ naturalWidth }) => naturalWidth > 0));
    await expect.poll(drawn, { timeout: 60_000 }).toEqual([true, true]);
    await ui.screenshot('manual');
    await ui.panel.getByRole('link', { name: 'leading a team' }).click();
    // This window takes Markdown for plain text, so the page opens as its source.
    await ui.page.locator('.view-line', { hasText: /Setting\sthe\srules/ }).waitFor();
  });
}
