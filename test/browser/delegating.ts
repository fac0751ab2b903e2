import { expect, test } from 'vitest';
import { call, finish, report } from '../fixtures/messages-server.ts';
import { CART, FIXED_CART, FIX, type Shop } from './shop.ts';

const HOSTILE = '<img src="x"> [run](command:workbench.action.newWindow)';

/** The main path and its bad inputs, with a scripted model behind the real SDK. */
export function delegating(shop: Shop) {
  test('a rejected key says so, offers to set another, and leaves the checkout alone', async () => {
    const { ui } = shop;
    await ui.run('Countersign: Set API Key');
    await ui.answer('Set API Key', 'not-the-key');
    await shop.delegate('Fix the totals');
    await ui.seeStatus('Failed');
    await ui.seeInPanel('rejected the API key');
    await ui.screenshot('failed');
    expect(shop.git('status', '--porcelain')).toBe('');

    await ui.press('Set API Key…');
    await ui.answer('Set API Key', shop.model.key);
    await ui.notification('The key is saved').waitFor();
    shop.model.script.implementer = [finish('Nothing needs changing.')];
    await ui.press('Try Again');
    await ui.seeInPanel('The agent changed nothing');
    await ui.screenshot('no-change');
    expect(shop.git('status', '--porcelain')).toBe('');
  });

  test('delegate, see a finding beside its evidence, accept, reload, edit nearby, roll back', async () => {
    const { ui, model } = shop;
    model.script.implementer = [...FIX, finish(`All tests pass. ${HOSTILE}`)];
    const citation = { path: 'src/cart.js', start: 6, end: 6, quote: 'Math.round(price * 100)' };
    const finding = { severity: 'high', trigger: 'A price of 1.005.', effect: 'It is charged as 1.00.' };
    model.script.correctness = () =>
      report([
        { ...finding, title: `Half cents round down ${HOSTILE}`, citations: [citation] },
        { ...finding, title: 'An invented fault', citations: [{ ...citation, quote: 'no such code anywhere' }] },
      ]);

    await ui.run('Countersign: Delegate a Fix');
    await ui.answer('Delegate a Fix (1/2)', ' ');
    await ui.seePrompt('The goal is empty');
    await ui.answer('Delegate a Fix (1/2)', 'Make totals exact');
    await ui.seePrompt('npm test (detected)');
    await ui.screenshot('delegate');
    await ui.answer('Delegate a Fix (2/2)');
    await ui.seeStatus('Blocked');
    await ui.seeInPanel('Proven');
    await ui.row(/Make totals exact.*Blocked · \$0\.\d\d/).waitFor();

    // The lit line is the stored one, which is more than the model quoted.
    const evidence = ui.panel.getByRole('article');
    expect(await evidence.locator('mark').textContent()).toBe(FIXED_CART.split('\n')[5]);
    expect(await evidence.getByRole('heading').textContent()).toContain(HOSTILE);
    expect(await ui.panel.locator('img, a').count()).toBe(0);
    await ui.seeInPanel('1 unsupported');
    expect(await ui.panel.getByText('An invented fault').isVisible()).toBe(false);
    await ui.screenshot('finding');
    expect(shop.git('status', '--porcelain')).toBe('');

    await ui.press('Open in Diff');
    await ui.page.locator('.monaco-diff-editor .modified .view-line', { hasText: 'Math.round' }).waitFor();
    await ui.screenshot('diff');
    await ui.row('Make totals exact').click();

    await ui.reload();
    await ui.press('Accept…');
    await ui.answer('Accept a Blocked Change', '');
    await ui.seePrompt('takes a reason');
    expect(shop.read('src/cart.js')).toBe(CART);
    await ui.answer('Accept a Blocked Change', 'Prices are whole cents');
    await ui.seeStatus('Accepted');
    expect(shop.read('src/cart.js')).toBe(FIXED_CART);
    expect(shop.read('test/exact.test.js')).toContain('3.3');

    await ui.reload();
    await ui.seeInPanel('Prices are whole cents');
    await ui.screenshot('accepted');
    await ui.openFile('cart.js');
    await ui.typeAt(3, ' // by hand');
    await ui.row('Make totals exact').click();
    await ui.press('Roll Back');
    await ui.choose('Save 1 file first?', 'Save and Continue');
    await ui.seeStatus('Rolled back');
    const byHand = (text: string) => text.replace('< 1) {', '< 1) { // by hand');
    expect(shop.read('src/cart.js')).toBe(byHand(CART));
    expect(shop.git('status', '--porcelain')).toBe(' M src/cart.js\n');
    await ui.seeInPanel('Merged with your own edits: src/cart.js');

    await ui.press('Undo Rollback');
    await ui.seeStatus('Accepted');
    expect(shop.read('src/cart.js')).toBe(byHand(FIXED_CART));
  });

  test('a model error halfway keeps the work, and its text runs no command', async () => {
    const { ui, model } = shop;
    const hidden = Promise.withResolvers();
    model.script.implementer = [FIX[0], () => hidden.promise];
    await shop.delegate('Break off halfway');
    await ui.seeInPanel('edit src/cart.js');
    await ui.screenshot('running');
    await ui.run('View: Close All Editors');
    hidden.resolve({ status: 400, message: HOSTILE });

    const message = ui.notification('HTTP 400');
    await message.waitFor();
    expect(await message.locator('.notification-list-item-message a').count()).toBe(0);
    await message.getByRole('button', { name: 'Show', exact: true }).click();
    await ui.seeStatus('Incomplete');
    await ui.seeInPanel('Math.round(price * 100)');
    await ui.screenshot('incomplete');
    await ui.reload();
    await ui.press('Reject');
    await ui.seeStatus('Rejected');
    expect(shop.git('status', '--porcelain')).toBe('');
  });

  test('a spent budget is extended, and the implementer goes on from its work', async () => {
    const { ui, model } = shop;
    model.script.implementer = [{ ...FIX[0], usage: { input_tokens: 990_000 } }];
    await shop.delegate('Spend the budget');
    await ui.press('Extend Budget…');
    model.script.implementer = [FIX[1], finish()];
    await ui.answer('Extend Budget', '5');
    await ui.seeStatus('Clear');
    await ui.seeInPanel('of $5.00');
    await ui.press('Accept');
    await ui.seeStatus('Accepted');
    expect(shop.read('src/cart.js')).toBe(FIXED_CART);
    expect(shop.read('test/exact.test.js')).toContain('3.3');
  });

  test('consent, approvals and an escalation reach the person, and their answers reach the agent', async () => {
    const { ui, model } = shop;
    const policy = { commands: { ask: ['touch'] }, network: { allow: ['packages.example'] } };
    shop.write({ '.countersign/policy.json': JSON.stringify(policy) });
    model.script.implementer = [
      call('shell', { command: 'touch src/denied.js' }),
      call('shell', { command: 'touch src/allowed.js' }),
      call('escalate', { cause: 'scope', question: 'May I add notes?', paths: ['NOTES.md'] }),
      call('write', { path: 'NOTES.md', content: 'Notes\n' }),
      finish(),
    ];
    await ui.run('Countersign: Delegate a Fix');
    await ui.answer('Delegate a Fix (1/2)', 'Ask first');
    await ui.pick('(2/2)', 'Scope');
    await ui.answer('Scope', 'src/**');
    await ui.pick('(2/2)', 'Test command');
    await ui.answer('Test Command', 'node --test');
    await ui.answer('Delegate a Fix (2/2)');
    await ui.choose('packages.example', 'Allow');

    await ui.seeInPanel('touch src/denied.js');
    await ui.panel.getByLabel('Reason, if you deny it').fill('Use another name');
    await ui.screenshot('approval');
    await ui.press(/^Deny/);
    await ui.panel.locator('.banner', { hasText: 'touch src/allowed.js' }).getByRole('button').first().click();
    await ui.press('Add these files to the scope');
    await ui.panel.getByRole('button', { name: 'Reject' }).waitFor();

    const task = shop.newest();
    expect(task.files.map(({ path }) => path)).toEqual(['NOTES.md', 'src/allowed.js']);
    expect(task.checks.map(({ run }) => run)).toEqual(['node --test']);
    expect(model.requests.flatMap(({ results }) => results).join()).toContain('Use another name');
  });

  test('a task cut off by a reload keeps its work, and can be resumed', async () => {
    const { ui, model } = shop;
    model.script.implementer = [FIX[0], { cut: 'hang' }];
    await shop.delegate('Outlive a reload');
    await expect.poll(() => model.requests.length, { timeout: 60_000 }).toBe(2);
    await ui.reload();
    model.script.implementer = [FIX[1], finish()];
    await ui.panel.getByRole('button', { name: 'Resume' }).waitFor();
    await ui.screenshot('interrupted');
    await ui.press('Resume');
    await ui.seeStatus('Clear');
    expect(shop.newest().files.map(({ path }) => path)).toEqual(['src/cart.js', 'test/exact.test.js']);
  });

  test('with the key cleared, delegating asks for one and calls no model', async () => {
    const { ui, model } = shop;
    await ui.run('Countersign: Clear API Key');
    await ui.notification('The API key is cleared').waitFor();
    await ui.run('Countersign: Delegate a Fix');
    await ui.seePrompt('Set API Key');
    await ui.page.keyboard.press('Escape');
    expect(model.requests).toEqual([]);
  });
}
