import { expect, test } from 'vitest';
import { call, finish } from '../fixtures/messages-server.ts';
import { FIX, lines, type Shop } from './shop.ts';

export function conversation(shop: Shop) {
  test('a goal outlasts Escape and a reload, the diff grows, and all that is said stays in order', async () => {
    const { ui, model } = shop;
    const { page } = ui;
    const held = Promise.withResolvers();
    model.script.implementer = [FIX[0], () => held.promise, finish('It counts in cents.')];
    await ui.run('Countersign: Delegate a Fix');
    await ui.seePrompt('npm test (detected)');
    await page.keyboard.press('Control+A');
    await page.keyboard.insertText('Count in cents');
    await page.getByRole('button', { name: 'Edit the Whole Brief' }).click();
    await ui.seePrompt('The implementer');
    await page.keyboard.press('Escape');
    await ui.reload();
    await ui.run('Countersign: Delegate a Fix');
    await ui.answer('Delegate a Fix');
    await ui.panel.getByRole('heading', { name: 'Count in cents' }).waitFor();
    await ui.seeInPanel('Not yet checked');
    await ui.panel.locator('.line.added', { hasText: 'Math.round' }).waitFor();

    const box = ui.panel.locator('#message');
    await box.pressSequentially('Test it like @checko');
    await ui.panel.getByRole('option', { name: 'src/checkout.js' }).click();
    await box.press('Enter');
    const said = ui.panel.getByRole('list', { name: 'Conversation' });
    await said.getByText('Test it like @src/checkout.js').waitFor();
    await ui.screenshot('live');
    held.resolve(FIX[1]);
    await ui.seeStatus('Clear');

    await ui.openFile('cart.js');
    await page.keyboard.press('Control+Home');
    await page.keyboard.press('Shift+ArrowDown');
    await ui.run('Countersign: Mention in the Task');
    await expect.poll(() => box.inputValue(), { timeout: 20_000 }).toMatch(/^@src\/cart\.js:\d+ $/);
    model.script.implementer = [call('write', { path: 'src/notes.md', content: 'Cents.\n' }), finish('Noted.')];
    await box.pressSequentially('needs a note');
    await ui.run('View: Close All Editors');
    await ui.row('Count in cents').click();
    await expect.poll(() => box.inputValue(), { timeout: 60_000 }).toMatch(/^@src\/cart\.js:\d+ needs a note$/);
    await box.press('Enter');
    await said.getByText('Round 2').last().waitFor();
    await ui.seeStatus('Clear');
    expect(await said.innerText()).toMatch(/Count in cents.*Test it like.*It counts in cents.*needs a note.*Noted/s);
    await ui.screenshot('conversation');
    shop.closeTasks();
  });

  test('a hunk is dropped and one is accepted in the diff itself, and a conflict is merged in the editor', async () => {
    const { ui } = shop;
    const { page } = ui;
    const lens = (text) => page.locator('.codelens-decoration:visible a', { hasText: text });
    shop.commit({ 'parts.txt': lines() });
    await shop.openFix('Two parts', `printf '%s' '${lines({ 2: 'first', 12: 'second' })}' > parts.txt`, '--no-checks');
    await ui.press('Open All Changes');
    await lens('Drop Hunk').first().click();
    await lens('Hunk Dropped').waitFor();
    await ui.screenshot('part-buttons');

    shop.write({ 'parts.txt': lines({ 12: 'mine' }) });
    await lens('Accept Only This Hunk').click();
    await ui.choose('Nothing was written', 'Resolve in the Editor');
    await page.locator('.merge-editor-conflict-actions a').first().waitFor();
    await ui.screenshot('merge');
    await page.locator('.merge-editor-conflict-actions a', { hasText: 'Accept The task' }).click();
    await page.locator('.editor-actions').getByRole('button', { name: 'Finish the Merge' }).click();
    await expect.poll(() => shop.read('parts.txt'), { timeout: 30_000 }).toBe(lines({ 12: 'second' }));

    await page.locator('.codelens-decoration:visible', { hasText: 'Hunk Not Accepted' }).waitFor();
    await ui.run('Countersign: Open All Changes');
    await lens('Roll Back File').last().click();
    await expect.poll(() => shop.read('parts.txt'), { timeout: 30_000 }).toBe(lines({ 12: 'mine' }));
  });

  test('a task that fails needs the person', async () => {
    const { ui, model } = shop;
    model.script.implementer = [{ status: 400, message: 'Broken' }];
    await shop.delegate('Fail at once');
    await ui.seeStatus('Failed');
    await ui.row('Needs You').waitFor();
    await ui.page
      .locator('.activitybar')
      .getByRole('tab', { name: /Countersign.*1 task waiting/ })
      .waitFor();
    shop.closeTasks();
  });
}
