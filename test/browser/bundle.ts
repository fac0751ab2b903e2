import { join } from 'node:path';
import { expect, test } from 'vitest';
import type { Shop } from './shop.ts';

/** A change that breaks a test and adds a sink, reviewed in another clone with a state folder of its own. */
function sendBundle(shop: Shop) {
  const sender = shop.clone('sender');
  sender.write({
    'src/cart.js': shop.read('src/cart.js').replace('price * quantity;', 'price + quantity;'),
    'src/admin.js': 'export const run = (request) => eval(request.query.code);\n',
  });
  const task = sender.cli('review', '--no-model', '--goal', 'From a teammate');
  const file = join(shop.folder, 'sent.countersign');
  sender.cli('export', task.id, '--format', 'bundle', '--output', file);
  return { task, file };
}

export function bundle(shop: Shop) {
  test('a bundle from another clone is stepped through, runs nothing, and is checked here by one press', async () => {
    const { ui } = shop;
    const sent = sendBundle(shop);
    await ui.run('Countersign: Open Bundle');
    await ui.chooseFile('Open Bundle', sent.file);
    await ui.seeInPanel('Made elsewhere. Nothing has run here.');
    await ui.seeInPanel('Failing, elsewhere');
    await ui.panel.getByRole('figure').filter({ hasText: 'Made elsewhere' }).first().waitFor();
    await ui.screenshot('bundle');
    const opened = shop.newest();
    const titles = ({ findings }) => findings.map(({ title }) => title);
    expect(titles(opened)).toEqual(titles(sent.task));
    expect(opened.evidence.filter(({ elsewhere }) => !elsewhere)).toEqual([]);

    const { title } = opened.findings.find(({ path }) => path === 'src/admin.js');
    await ui.press('Open All Changes');
    await ui.page.locator('.multiDiffEntry').first().waitFor();
    await ui.selectFinding('src/admin.js');
    await ui.seeThread(title.replaceAll('`', ''));

    await ui.press('Rerun the Checks Here');
    await ui.seeInPanel("byte for byte the trees that the bundle's evidence was made on");
    await ui.seeStatus('Blocked');
    const rerun = shop.newest();
    expect([rerun.parent.task, rerun.proof, rerun.resultTree]).toEqual([opened.id, 'failing', sent.task.resultTree]);
    expect(shop.git('status', '--porcelain')).toBe('');
  });
}
