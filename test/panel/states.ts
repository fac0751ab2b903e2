import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { call, finish } from '../fixtures/messages-server.ts';
import { FIX, policyFile, shell, supervised } from '../fixtures/project.ts';
import { ledgerOf } from './long-ledger.ts';
import { eventually } from './panels.ts';

/** Thirty numbered lines, some of them replaced. */
const lines = (replaced = {}) =>
  Array.from({ length: 30 }, (_, at) => `${replaced[at + 1] ?? `line ${at + 1}`}\n`).join('');

/** Each state of a task, with real ledgers and a real checkout. */
export function states({ openTask, openLead, openContent }) {
  test('a running task shows its lanes, takes a note and an approval, and a draft outlives a reload', async () => {
    const go = Promise.withResolvers();
    const implementer = [FIX, () => go.promise, finish()];
    const shop = await supervised(policyFile({ commands: { ask: ['touch'] } }), { implementer }, { attended: true });
    const { id, done } = await shop.start();
    const ui = await openTask(shop.api, id);
    await ui.status('Implementing');
    await ui.see('Not yet checked');
    await ui.page.locator('.line.added', { hasText: 'a + b' }).waitFor();
    await ui.audit('live', { themes: true });
    await ui.press('Agents and budget');
    await ui.page.getByRole('list', { name: 'Agents' }).getByText('edit src/add.js').waitFor();
    await ui.page.getByRole('progressbar', { name: /^Cost .* of \$2\.00/ }).waitFor();
    await ui.page.getByLabel('Note to the implementer').fill('Keep it small');
    await ui.audit('running');

    await ui.reload();
    await ui.page.getByLabel('Note to the implementer').press('Enter');
    await ui.page.getByRole('list', { name: 'Conversation' }).getByText('Keep it small').waitFor();
    go.resolve(shell('touch src/new.js'));
    await ui.status('Waiting for you');
    await ui.page.getByLabel('Reason, if you deny it').fill('No new files');
    await ui.audit('approval');
    await ui.button('Deny').press('Enter');
    await done;
    const told = JSON.stringify(shop.requestsOf('implementer').at(-1).body);
    expect(told).toContain('Keep it small');
    expect(told).toContain('No new files');
    await ui.tab('Conversation');
    const said = ui.page.getByRole('list', { name: 'Conversation' });
    await said.getByText('Round 1').waitFor();
    expect(await said.innerText()).toMatch(/Keep it small.*touch src\/new\.js.*No new files.*Round 1/s);
    await ui.audit('conversation', { themes: true });
  });

  test('hunks are chosen by keyboard, exactly those land, and rolling back is one press away', async () => {
    const content = lines({ 2: 'first', 15: 'second', 28: 'third' });
    const implementer = [call('read', { path: 'list.txt' }), call('write', { path: 'list.txt', content }), finish()];
    const shop = await supervised({ 'list.txt': lines() }, { implementer });
    const { api } = shop;
    shop.write({ 'staged.txt': 'mine\n' });
    shop.git('add', 'staged.txt');
    const { id } = await shop.fix();
    // What the editor does with these requests, without its dialogs.
    async function act({ type, action, tree, override }) {
      if (type === 'accept') await api.accept({ id, tree, override });
      if (action === 'rollback') await api.rollback({ id });
      if (action !== 'accept') return;
      await (
        await api.prepareAccept({ id })
      )?.done;
      ui.connection.turnTo({ checklist: true });
    }
    const ui = await openTask(api, id, { act });
    await ui.page.getByLabel('Hunk 3 of 3').waitFor();
    await ui.page.getByLabel('All of list.txt').focus();
    await ui.keys('ArrowDown', 'ArrowDown', 'Space');
    expect(await ui.page.getByLabel('All of list.txt').evaluate((box) => box.indeterminate)).toBe(true);
    await ui.audit('hunks');
    await ui.keys('End', 'Tab', 'Tab', 'Tab', 'Tab');
    expect(await ui.focused()).toBe('Check and Accept 2 of 3 Hunks');
    await ui.keys('Enter');
    await ui.page.getByRole('dialog').getByText('Writes 1 file').waitFor();
    await ui.keys('Enter');
    await ui.status('Accepted');
    expect(shop.read('list.txt')).toBe(lines({ 2: 'first', 28: 'third' }));
    expect(shop.git('diff', '--cached', '--name-only')).toBe('staged.txt\n');
    await ui.button('More Actions').press('Enter');
    await eventually(ui.focused).toBe('Export…');
    await ui.audit('accepted');
    await ui.keys('Escape');

    await api.rollback({ id, hunks: [(await api.show({ id })).files[0].hunks[0].id] });
    await ui.page.locator('.hunk-head', { hasText: 'Hunk 1 of 2' }).getByText('Rolled back').waitFor();
    await ui.audit('part-rolled-back');
    await ui.button('Roll Back').press('Enter');
    await ui.status('Rolled back');
    expect(shop.read('list.txt')).toBe(lines());
    await eventually(ui.focused).toBe('Decision');
  });

  test('passing checks do not head a change that rewrote a test which would have failed', async () => {
    const check =
      "import { test } from 'node:test';\nimport assert from 'node:assert';\nimport { n } from './n.mjs';\n";
    const files = (n) => ({
      'n.mjs': `export const n = ${n};\n`,
      'n.test.mjs': `${check}test('n', () => assert.equal(n, ${n}));\n`,
    });
    const shop = await supervised(files(1));
    shop.write(files(2));
    const { id, findings } = await (
      await shop.api.review({ brief: { noModel: true, checks: ['node --test n.test.mjs'] } })
    ).done;
    const ui = await openTask(shop.api, id);
    await ui.page.getByRole('region', { name: 'Verdict' }).getByText('An original test fails').waitFor();
    await ui.audit('original-fails');
    await shop.api.confirm({ id, findings: [findings.find(({ rule }) => rule === 'original-test-fails').id] });
    await ui.page.getByRole('region', { name: 'Verdict' }).getByText('Proven').waitFor();
  });

  test('the checklist warns of a conflict, and closes when another window decides', async () => {
    const shop = await supervised();
    const { id } = await shop.fix();
    shop.write({ 'src/add.js': shop.read('src/add.js').replace('a - b', 'a * b') });
    const ui = await openTask(shop.api, id);
    await ui.tab('Findings');
    await ui.see('No open findings');
    await ui.audit('no-findings');
    await ui.press('Accept…');
    await ui.see('conflicts with your checkout');
    await shop.api.reject({ id, reason: 'Not this way' });
    await ui.status('Rejected');
    expect(await ui.page.getByRole('dialog').count()).toBe(0);

    await ui.close();
    const restricted = await openTask(await shop.open({ readOnly: true }), id, { readOnly: true });
    await restricted.see('Restricted Mode');
    expect(await restricted.button('Reopen').count()).toBe(0);
  });

  test('empty, failed, interrupted and damaged tasks each say what happened', async () => {
    const shop = await supervised({}, { implementer: [finish('Nothing needs changing.')] });
    const { api } = shop;
    const lead = await openLead(api);
    await lead.see('No tasks yet');
    await lead.close();

    const { id } = await shop.fix();
    const ui = await openTask(api, id);
    await ui.see('The agent changed nothing.');
    for (const [tab, words] of Object.entries({
      Findings: 'Nothing was reviewed',
      Checks: 'No check ran',
      Inspection: 'No lens ran',
    })) {
      await ui.tab(tab);
      await ui.see(words);
    }

    shop.server.script.implementer = () => ({ status: 401, message: 'invalid key' });
    await (
      await api.redo({ id })
    ).done;
    await ui.status('Failed');
    await ui.press('Set API Key…');
    await eventually(() => ui.requests).toEqual([{ type: 'set-key' }]);

    // A round that nobody holds the lease of is one whose process died.
    const ledger = await ledgerOf(shop.home, id);
    await ledger.append((await ledger.entries()).find(({ event }) => event.type === 'round-started').event);
    await ui.status('Interrupted');
    await ui.button('Resume').waitFor();
    await ui.audit('interrupted');

    appendFileSync(join(ledger.folder, 'events.jsonl'), 'not an event\n');
    await ui.see('Restore the file from a backup');
    await ui.audit('damaged');

    await ui.close();
    const loading = await openContent(api, { show: () => new Promise(() => undefined) });
    await loading.page.getByRole('heading', { name: 'Loading' }).waitFor({ state: 'attached' });
    await loading.audit('loading', { settled: false });
  });
}
