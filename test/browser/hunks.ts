import { expect, test, vi } from 'vitest';
import { FIX_TOTAL, PRICES, TEST_TOTAL } from '../fixtures/price-project.ts';
import type { Shop } from './shop.ts';

const FILE = 'src/price.cjs';
const SOURCE = PRICES['src/price.js'];
const FEE = `sed -i 's/order.fee;/order.fee - 1;/' ${FILE}`;

export function hunks(shop: Shop) {
  test('the marks of the tests lead to what is untested, to their runs, and to accepting less', async () => {
    const { ui } = shop;
    shop.commit({ [FILE]: SOURCE, 'test/price.test.cjs': TEST_TOTAL[1].replace('src/price', FILE) });
    await shop.openFix('Take a percentage', `sed -i 's|${FIX_TOTAL[1]}|${FIX_TOTAL[2]}|' ${FILE} && ${FEE}`);
    await ui.seeInPanel('Tests need 1 of 2 hunks; 1 changed line never ran');
    await ui.tab('Changes');
    await ui.panel.locator('.line.unrun', { hasText: 'order.fee - 1' }).waitFor();
    await ui.screenshot('hunks');
    await ui.panel
      .locator('.hunk-tests', { hasText: 'A test needs it' })
      .getByRole('button', { name: /Show the run/ })
      .first()
      .click();
    await ui.seeInPanel('with the hunk at src/price.cjs:3 undone');

    await ui.press('Ask for Tests…');
    expect(await ui.panel.getByRole('dialog').getByRole('textbox').inputValue()).toContain(
      'price.cjs:26: Line 26 never ran.',
    );
    await ui.press('Cancel');
    await ui.press('Untick What No Test Needs');
    await ui.seeInPanel('Check and Accept 1 of 2 Hunks');

    await ui.press('src/price.cjs:26');
    const line = ui.page.locator('.editor.modified .view-line:visible', { hasText: /fee\s-\s1/ });
    const hover = ui.page.locator('.monaco-hover:visible', { hasText: 'No test ran this line' });
    await vi.waitFor(
      async () => {
        await ui.page.mouse.move(0, 0);
        await line.getByText('fee').hover();
        await line.getByText('paid').hover();
        await hover.waitFor({ timeout: 3000 });
      },
      { timeout: 30_000 },
    );
    await ui.screenshot('gutter');
    await hover.getByText('Show the run').click();
    await ui.panel.getByRole('figure').first().getByText('with probes on its changed lines').waitFor();
    shop.closeTasks();
  });

  test('a change that no test runs is accepted with one click, and recorded as untested', async () => {
    const { ui } = shop;
    shop.commit({ [FILE]: SOURCE });
    const { id } = await shop.openFix('Raise the fee', FEE);
    await ui.seeInPanel('No test runs the changed code in src/price.cjs');
    await ui.screenshot('untested');
    await ui.press('Accept Untested');
    await ui.seeStatus('Accepted');
    expect(shop.read(FILE)).toContain('order.fee - 1');
    expect(shop.cli('show', id).decisions).toMatchObject([
      { verdict: 'incomplete', override: expect.stringContaining('untested') },
    ]);
  });
}
