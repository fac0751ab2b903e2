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
  test("a teammate's branch is reviewed in the diff, by keyboard", async () => {
    const { ui } = shop;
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
    await ui.seeFinding(/left-pad/);
    await page.keyboard.press('Alt+J');
    await ui.seeFinding('Half cents round down');
    const rounding = ui.thread('Half cents round down');
    await rounding.getByText('PRICES').waitFor();
    await ui.screenshot('thread');
    await ui.run('Countersign: Dismiss Finding');
    await ui.answer('Dismiss Finding', 'Prices are whole cents');
    await ui.seeInPanel('1 dismissed');
    expect(finding('Half cents round down').decided.reason).toBe('Prices are whole cents');

    await page.keyboard.press('Alt+J');
    await ui.seeFinding('A refund pays twice');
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
    await page.locator('.review-widget .monaco-button:visible:not(.disabled)', { hasText: 'Comment' }).waitFor();
    await page.keyboard.press('Control+Enter');
    await page.locator('.review-widget .comment-body', { hasText: 'Name it refundOf' }).waitFor();
    await file.locator('.editor.modified > .monaco-editor.focused').waitFor();
    await page.keyboard.press('Alt+J');
    await ui.seeThread('left-pad');
    await page.keyboard.press('Shift+Alt+J');
    await ui.seeThread('A refund pays twice');
  });

  test('the panel, the diff and the threads of that review follow one another', async () => {
    const { ui } = shop;
    const { page } = ui;
    await ui.row('origin/refunds').click();
    await ui.press('Open All Changes');
    await ui.seeThread('A refund pays twice');

    // The diff follows the panel, and the keys stay in the list.
    await ui.selectFinding('left-pad');
    await ui.seeThread('left-pad');
    await page.locator('.editor-group-container.active .tab.active', { hasText: /^origin/ }).waitFor();
    await ui.panel.locator('nav [aria-current=true]:focus').waitFor();
    await page.keyboard.press('ArrowUp');
    await ui.seeThread('A refund pays twice');

    // The panel follows the cursor, and an action on a thread.
    await page.locator('.tab.active', { hasText: /^refund\.js/ }).waitFor();
    await ui.tab('Activity');
    // VS Code polls a webview for the focus, and would give it back to the panel after so quick a press.
    await page.waitForTimeout(1000);
    await ui.press('Open All Changes');
    // The one file's diff shows that thread already.
    await page.locator('.editor-group-container.active .multiDiffEntry:visible').first().waitFor();
    await ui.seeThread('A refund pays twice');
    await page.keyboard.press('Alt+J');
    await ui.seeThread('left-pad');
    await page.keyboard.press('Shift+Alt+J');
    await ui.seeFinding('A refund pays twice');
    await ui.scrollDiffUp();
    await page.locator('.multiDiffEntry .modified .view-line', { hasText: '"left-pad"' }).click();
    await ui.seeFinding(/left-pad/);
    await ui.tab('Activity');
    await ui.thread('left-pad').getByRole('button', { name: 'Mark to Send Back' }).click();
    await ui.panel.getByRole('button', { name: 'Mark to Send Back', pressed: true }).click();
    await ui.thread('left-pad').getByRole('button', { name: 'Mark to Send Back' }).waitFor();
  });

  test('its lens is asked, a comment is deleted, a draft outlives a hidden tab, and the fault is sent back', async () => {
    const { ui, model } = shop;
    const { id } = shop.newest();
    await ui.row('origin/refunds').click();
    await ui.selectFinding('A refund pays twice');
    await ui.seeFinding('A refund pays twice');
    const draft = ui.panel.getByLabel('Comment for the implementer');
    await draft.fill('Half a thought');
    await ui.openFile('checkout.js');
    await ui.row('origin/refunds').click();
    expect(await draft.inputValue()).toBe('Half a thought');
    await draft.press('Enter');

    await ui.press('Open in Diff');
    await ui.seeThread('A refund pays twice');
    const comment = ui.thread('A refund pays twice').locator('.review-comment', { hasText: 'Half a thought' });
    await comment.hover();
    await comment.getByRole('button', { name: 'Delete Comment' }).click();
    await comment.waitFor({ state: 'detached' });
    expect(shop.cli('show', id).comments.map(({ text }) => text)).toEqual(['Name it refundOf']);

    model.script.question = () => call('report', { answer: 'Every refund does.', citations: [] });
    await ui.reply('A refund pays twice', 'Which refunds?', 'Ask the Lens');
    await ui.thread('Every refund does.').waitFor();
    await ui.seeInPanel('Every refund does.');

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
