import { expect, test } from 'vitest';
import { call, conclude, report } from '../fixtures/messages-server.ts';
import { CART, FIXED_CART, HOSTILE, type Shop } from './shop.ts';

const REFUND = `export function refund(order) {
  return -order.charge * 2;
}
`;

/** A teammate's branch that exists only as a remote one. It rounds prices, adds refunds and wants a new package. */
export function fetchBranch(shop: Shop) {
  const manifest = { ...JSON.parse(shop.read('package.json')), devDependencies: { 'left-pad': '^1.3.0' } };
  shop.commit({
    'package.json': `${JSON.stringify(manifest, null, 2)}\n`,
    'src/cart.js': FIXED_CART,
    'src/refund.js': REFUND,
  });
  shop.git('update-ref', 'refs/remotes/origin/refunds', 'HEAD');
  shop.git('reset', '-q', '--hard', 'start');
  const rounding = { path: 'src/cart.js', start: 6, quote: 'Math.round(price * 100)' };
  const prices = { path: 'src/checkout.js', start: 3, quote: 'const PRICES = { pen: 1.1' };
  const doubling = { path: 'src/refund.js', start: 2, quote: '-order.charge * 2' };
  shop.model.script.correctness = () =>
    report([
      {
        severity: 'high',
        title: 'A refund pays twice',
        trigger: 'Any refund.',
        effect: HOSTILE,
        citations: [doubling],
      },
      {
        severity: 'low',
        title: 'Half cents round down',
        trigger: 'A price of 1.005.',
        effect: 'It is 1.00.',
        citations: [rounding, prices],
      },
    ]);
  shop.model.script.challenger = () => conclude('upheld', 'Nothing halves it again.', [doubling]);
}

export function reviewer(shop: Shop) {
  test("a teammate's branch is reviewed in the diff, by keyboard, and its fault is sent back", async () => {
    const { ui, model } = shop;
    const { page } = ui;
    fetchBranch(shop);
    await ui.run('Countersign: Review Branch');
    await ui.pick('Review Branch', 'origin/refunds');
    await ui.seePrompt(/Against main.*3 files changed/);
    await ui.answer('Review origin/refunds');
    await ui.press('Check without it');
    await page.locator('.multiDiffEntry').first().waitFor();
    const { id } = shop.newest();
    const finding = (title) => shop.cli('show', id).findings.find((one) => one.title === title);
    expect(shop.git('status', '--porcelain', '--branch')).toBe('## main\n');

    // The diff opens on its first finding, the new dependency. The panel follows each step.
    const inPanel = (title) => ui.panel.getByRole('article').getByRole('heading', { name: title }).waitFor();
    await inPanel(/left-pad/);
    await page.keyboard.press('Alt+J');
    await inPanel('Half cents round down');
    const rounding = ui.thread('Half cents round down');
    await rounding.getByText('PRICES').waitFor();
    await ui.screenshot('thread');
    await ui.run('Countersign: Dismiss Finding');
    await ui.answer('Dismiss Finding', 'Prices are whole cents');
    await ui.seeInPanel('1 dismissed');
    expect(finding('Half cents round down').decided.reason).toBe('Prices are whole cents');

    await page.keyboard.press('Alt+J');
    await inPanel('A refund pays twice');
    const refund = ui.thread('A refund pays twice');
    await refund.getByText('High · Cited · Upheld').waitFor();
    await refund.getByText('Nothing halves it again.').waitFor();
    const body = refund.locator('.comment-body').first();
    expect(await body.innerText()).toContain(HOSTILE);
    expect(await body.locator('a, img, .codicon').count()).toBe(0);
    await refund.getByRole('button', { name: /^Confirm/ }).click();
    await ui.answer('Confirm Finding', '');
    await refund.getByText('Upheld · Confirmed').waitFor();
    await ui.screenshot('confirmed');

    const file = page.locator('.multiDiffEntry', { hasText: 'refund.js' });
    await file.locator('.modified .view-line', { hasText: /function\srefund/ }).hover();
    await file.locator('.comment-range-glyph.line-hover').first().click({ force: true });
    await page.locator('.review-widget .monaco-editor.focused').waitFor();
    await page.keyboard.insertText('Name it refundOf');
    await page.locator('.review-widget .monaco-button:visible:not(.disabled)', { hasText: 'Comment' }).click();
    await page.locator('.review-widget .comment-body', { hasText: 'Name it refundOf' }).waitFor();

    model.script.implementer = [call('edit', { path: 'src/refund.js', old: ' * 2', new: '' }), { cut: 'hang' }];
    await ui.run('Countersign: Send Finding Back');
    await ui.answer('Send to an Implementer');
    await ui.seePrompt('1 finding and 1 comment');
    await ui.answer('Send to an Implementer', '');
    await ui.row(/implementer.*1 call/).waitFor();
    const told = JSON.stringify(model.requests.findLast(({ agent }) => agent === 'implementer').body.messages);
    expect(told).toMatch(/A refund pays twice.*src\/refund\.js:1.*Name it refundOf/);
    expect(told).not.toContain('Half cents');
    await ui.run('Countersign: Stop Task');
    await expect.poll(() => shop.newest().state, { timeout: 60_000, interval: 1000 }).toBe('awaiting-decision');
    expect(shop.read('src/cart.js')).toBe(CART);
  });
}
