import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import type { Shop } from './shop.ts';

/** Thirty numbered lines, some of them replaced. */
function lines(replaced: Record<number, string> = {}) {
  return Array.from({ length: 30 }, (_, index) => `${replaced[index + 1] ?? `line ${index + 1}`}\n`).join('');
}

/** A shell command that leaves `text` in list.txt. */
const writes = (text: string) => `printf '%s' '${text}' > list.txt`;

/** Accepting in part, into a checkout that has moved on, and elsewhere; then what a lead does with the record. */
export function deciding(shop: Shop) {
  test('hunks are chosen by keyboard, checked by themselves, and only they are written', async () => {
    const { ui } = shop;
    shop.write({ 'list.txt': lines(), 'staged.txt': 'mine\n' });
    shop.git('add', 'staged.txt');
    await shop.openFix('Three hunks', writes(lines({ 2: 'first', 15: 'second', 28: 'third' })));
    await ui.panel.getByLabel('Hunk 1 of 3').focus();
    await ui.page.keyboard.press('ArrowDown');
    await ui.page.keyboard.press('Space');
    await ui.screenshot('hunks');
    await ui.panel.getByRole('button', { name: 'Check and Accept 2 of 3 Hunks' }).press('Enter');
    await ui.seeStatus('Accepted');
    expect(shop.read('list.txt')).toBe(lines({ 2: 'first', 28: 'third' }));
    expect(shop.git('diff', '--cached', '--name-only')).toBe('staged.txt\n');
    await ui.tab('Checks');
    await ui.panel.getByText(/other logs?$/).click();
    await ui.panel.getByText('Stale').first().waitFor();
  });

  test('a checkout that has moved on is checked as merged before it is written', async () => {
    const { ui } = shop;
    shop.write({ 'list.txt': lines() });
    await shop.openFix('Moved on', writes(lines({ 2: 'theirs' })));
    shop.write({ 'list.txt': lines({ 20: 'mine' }) });
    await ui.press('Accept');
    await ui.choose('has moved on', 'Check the Merged Tree First');
    await ui.seeInPanel("merged with today's tree");
    await ui.seeStatus('Clear');
    expect(shop.read('list.txt')).toBe(lines({ 20: 'mine' }));
    await ui.press('Accept');
    await ui.seeStatus('Accepted');
    expect(shop.read('list.txt')).toBe(lines({ 2: 'theirs', 20: 'mine' }));
  });

  test('an incident outlives clean-up, and shows in the overview and its export', async () => {
    const { ui } = shop;
    const plain = await shop.openFix('Merely rejected', 'echo a > a.txt', '--no-checks');
    shop.cli('reject', plain.id);
    const incident = await shop.openFix('Went wrong', 'echo b > b.txt', '--no-checks');
    await ui.press('Mark as Incident…');
    await ui.answer('Mark as Incident', 'It did harm');
    await ui.press('Reject');
    await ui.seeStatus('Rejected');
    await ui.run('Countersign: Disk Use and Clean-Up');
    await ui.choose(/uses [\d.,]+ MB/, 'Clean Up');
    await ui.notification('Freed').waitFor();
    expect([plain, incident].map(({ id }) => shop.cli('show', id).cleanedUp)).toEqual([true, false]);

    await ui.run('Countersign: Show Task Overview');
    await ui.panel.getByRole('row', { name: 'Went wrong' }).getByText('Incident').waitFor();
    await ui.screenshot('overview');
    await ui.press('Export JSON Lines…');
    const file = join(shop.folder, 'audit.jsonl');
    await ui.answer('Export Audit Log', file);
    await ui.notification('Exported to').waitFor();
    const entries = readFileSync(file, 'utf8').trimEnd().split('\n');
    expect(entries.map((line) => JSON.parse(line))).toContainEqual(
      expect.objectContaining({ task: incident.id, event: expect.objectContaining({ reason: 'It did harm' }) }),
    );
  });
}
