import { expect, test } from 'vitest';
import { call, finish, report } from '../fixtures/messages-server.ts';
import { CART, FIX, FIXED_CART, HOSTILE, lines, type Shop } from './shop.ts';

/** Delegating, steering and deciding, with a scripted model behind the real SDK. */
export function developer(shop: Shop) {
  test('delegate, see a finding beside its evidence, accept, edit nearby by hand, roll back', async () => {
    const { ui, model } = shop;
    model.script.implementer = [...FIX, finish('All tests pass.')];
    const citation = { path: 'src/cart.js', start: 6, end: 6, quote: 'Math.round(price * 100)' };
    const finding = { severity: 'high', trigger: 'A price of 1.005.', effect: 'It is charged as 1.00.' };
    model.script.correctness = () =>
      report([
        { ...finding, title: 'Half cents round down', citations: [citation] },
        { ...finding, title: 'An invented fault', citations: [{ ...citation, quote: 'no such code anywhere' }] },
      ]);

    await ui.run('Countersign: Delegate a Fix');
    await ui.answer('Delegate a Fix', ' ');
    await ui.seePrompt('The goal is empty');
    await ui.page.keyboard.insertText('Make totals exact');
    await ui.seePrompt('npm test (detected)');
    await ui.screenshot('delegate');
    await ui.page.keyboard.press('Enter');
    await ui.seeStatus('Blocked');
    await ui.seeInPanel('Proven');
    await ui.row(/Make totals exact.*Blocked · \$0\.\d\d/).waitFor();

    // The lit line is the stored one, which is more than the model quoted.
    const lit = ui.panel.getByRole('article').locator('mark').first();
    expect((await lit.textContent()).trim()).toBe(FIXED_CART.split('\n')[5].trim());
    await ui.seeInPanel('1 unsupported');
    await ui.screenshot('finding');
    expect(shop.git('status', '--porcelain')).toBe('');

    await ui.press('Accept…');
    await ui.panel.getByRole('list', { name: 'Checklist' }).waitFor();
    await ui.screenshot('checklist');
    expect(shop.read('src/cart.js')).toBe(CART);
    await ui.accept('Prices are whole cents');
    await ui.seeStatus('Accepted');
    expect(shop.read('src/cart.js')).toBe(FIXED_CART);
    expect(shop.read('test/exact.test.js')).toContain('3.3');

    await ui.reload();
    await ui.seeInPanel('Prices are whole cents');
    await ui.openFile('cart.js');
    await ui.page.locator('.squiggly-error').waitFor();
    await ui.typeAt(3, ' // by hand');
    await ui.row('Make totals exact').click();
    await ui.press('Roll Back');
    await ui.choose('Save 1 file first?', 'Save and Continue');
    await ui.seeStatus('Rolled back');
    await ui.screenshot('rolled-back');
    const byHand = (text: string) => text.replace('< 1) {', '< 1) { // by hand');
    expect(shop.read('src/cart.js')).toBe(byHand(CART));
    expect(shop.git('status', '--porcelain')).toBe(' M src/cart.js\n');

    await ui.press('Undo Rollback');
    await ui.seeStatus('Accepted');
    expect(shop.read('src/cart.js')).toBe(byHand(FIXED_CART));
  });

  test('a fix from a selection shows its brief, asks, is cut off by a reload, and goes on', async () => {
    const { ui, model } = shop;
    shop.commit({ '.countersign/policy.json': JSON.stringify({ commands: { ask: ['touch'] } }) });
    model.script.implementer = [FIX[0], call('shell', { command: 'touch test/allowed.js' }), { cut: 'hang' }];
    await ui.openFile('cart.js');
    await ui.page.keyboard.press('Control+A');
    await ui.run('Countersign: Delegate a Fix Here');
    await ui.seePrompt('May change src/cart.js and tests');
    await ui.page.keyboard.insertText('count in cents');
    await ui.page.getByRole('button', { name: 'Edit the Whole Brief' }).click();
    await ui.seePrompt('The implementer');
    await ui.screenshot('brief');
    await ui.pick('Brief', 'Checks');
    await ui.answer('Checks', '');
    await ui.pick('Brief', 'Start');

    await ui.row(/implementer.*2 calls/).waitFor();
    await ui.row(/^touch test\/allowed\.js/).waitFor();
    await ui.seeInStatusBar(/Waiting for you · .* of \$2\.00/);
    await ui.screenshot('approval');
    await ui.row(/^touch test\/allowed\.js/).click();
    await ui.choose('touch test/allowed.js', 'Always allow in this workspace');
    await expect.poll(() => model.requests.length, { timeout: 60_000 }).toBe(3);

    await ui.reload();
    await ui.seeStatus('Interrupted');
    await ui.screenshot('interrupted');
    model.script.implementer = [FIX[1], finish()];
    await ui.press('Resume');
    await ui.panel.getByRole('button', { name: 'Accept…' }).waitFor();
    const { brief, files } = shop.newest();
    expect(brief.goal).toBe('In src/cart.js:1-16, count in cents');
    expect(files.map(({ path }) => path)).toEqual(['src/cart.js', 'test/allowed.js', 'test/exact.test.js']);
    await ui.press('Reject');
    await ui.seeStatus('Rejected');
  });

  test('a model error halfway keeps the work, and its text runs no command', async () => {
    const { ui, model } = shop;
    const hidden = Promise.withResolvers();
    model.script.implementer = [FIX[0], () => hidden.promise];
    await shop.delegate('Break off halfway');
    await ui.row(/implementer.*1 call/).waitFor();
    await ui.screenshot('running');
    await ui.run('View: Close All Editors');
    hidden.resolve({ status: 400, message: HOSTILE });

    const message = ui.notification('HTTP 400');
    await message.waitFor();
    expect(await message.locator('.notification-list-item-message').locator('a, img').count()).toBe(0);
    await message.getByRole('button', { name: 'Show', exact: true }).click();
    await ui.seeStatus('Incomplete');
    await ui.screenshot('incomplete');
    expect(shop.newest().files.map(({ path }) => path)).toEqual(['src/cart.js']);
    await ui.press('Reject');
    await ui.seeStatus('Rejected');
    expect(shop.git('status', '--porcelain')).toBe('');
  });

  test('a test that cannot pass here gets what it lacks by one button, and an old failure is marked as known', async () => {
    const { ui } = shop;
    shop.commit({
      '.gitignore': '.env.test\n',
      'test/old.test.js': `import { readFileSync } from 'node:fs';
import { test } from 'node:test';
test('reads its settings', () => void readFileSync('.env.test'));
test('reaches the old server', () => { throw new Error('It is gone'); });\n`,
    });
    shop.write({ '.env.test': 'MODE=test\n' });
    await shop.openFix('Add a note', 'echo note > note.txt');
    await ui.seeStatus('Incomplete');
    await ui.screenshot('remedies');
    await ui.press('Let checks read .env.test');
    await ui.press('Mark 1 failure as known…');
    await ui.answer('Mark as Known', 'The server is gone');
    await ui.seeStatus('Clear');

    await ui.run("Countersign: This Checkout's Set-up");
    await ui.seePrompt('The server is gone');
    await ui.screenshot('local-setup');
    await ui.pick("This Checkout's Set-up", '.env.test');
    await expect
      .poll(() => shop.cli('local'))
      .toMatchObject({ allowed: [], known: [{ reason: 'The server is gone' }] });
    shop.cli('local', 'forget');
    shop.write({ '.env.test': null });
  });

  test('hunks are chosen by keyboard, checked by themselves, and only they are written', async () => {
    const { ui } = shop;
    shop.write({ 'list.txt': lines(), 'staged.txt': 'mine\n' });
    shop.git('add', 'staged.txt');
    const edited = lines({ 2: 'first', 15: 'second', 28: 'third' });
    await shop.openFix('Three hunks', `printf '%s' '${edited}' > list.txt`);
    await ui.panel.getByLabel('Hunk 1 of 3').focus();
    await ui.page.keyboard.press('ArrowDown');
    await ui.page.keyboard.press('Space');
    await ui.screenshot('hunks');
    await ui.panel.getByRole('button', { name: 'Check and Accept 2 of 3 Hunks' }).press('Enter');
    await ui.accept();
    await ui.seeStatus('Accepted');
    expect(shop.read('list.txt')).toBe(lines({ 2: 'first', 28: 'third' }));
    expect(shop.git('diff', '--cached', '--name-only')).toBe('staged.txt\n');
  });
}
