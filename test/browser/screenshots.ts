// Writes docs/images from the packaged extension, on the sample and its replay. `npm run screenshots` calls it.
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { FIX, sampleShop } from './shop.ts';
import { ROOT } from '../../scripts/setup/paths.mjs';
import { main } from '../../scripts/setup/run.mjs';

const IMAGES = join(ROOT, 'docs/images');
const POLICY = { paths: { protect: ['migrations/'] }, commands: { ask: ['npm install'], deny: ['git push'] } };

await main(async () => {
  mkdirSync(IMAGES, { recursive: true });
  const shop = sampleShop();
  try {
    await shop.open({
      env: { COUNTERSIGN_HUNK_SECONDS: '' },
      settings: { 'workbench.colorTheme': 'Default Dark Modern', 'comments.openView': 'never' },
    });
    shop.git('config', 'user.name', 'Developer');
    const { ui } = shop;
    const { page } = ui;
    const save = async (name, target = page) => {
      await page.mouse.move(0, 0);
      await page.waitForTimeout(1500);
      await target.screenshot({ path: join(IMAGES, `${name}.png`) });
    };

    await page.locator('.sidebar').getByRole('button', { name: 'Replay the Sample Fix' }).click();
    await ui.seeStatus('Blocked');
    await ui.panel.locator('mark').first().waitFor();
    await save('panel');

    await ui.run('View: Toggle Primary Side Bar Visibility');
    await ui.press('Open in Diff');
    await ui.thread('refund').getByText('challenger').waitFor();
    await save('diff');
    await ui.clear();

    shop.write({ '.countersign/policy.json': JSON.stringify(POLICY) });
    await ui.run('Countersign: Show Effective Permissions');
    await ui.panel.getByLabel('Try a command').fill('npm test && git push');
    await ui.press('Try');
    await ui.seeInPanel('Denied for the implementer');
    await save('permissions');
    await ui.run('Countersign: Show Task Overview');
    await ui.panel.getByRole('table').waitFor();
    await save('overview');
    await ui.clear();

    await ui.run('Countersign: Set API Key');
    await ui.answer('Set API Key', shop.model.key);
    await ui.notification('key is saved').waitFor();
    await ui.run('Countersign: Delegate a Fix');
    await page.getByRole('button', { name: 'Edit the Whole Brief' }).click();
    await ui.seePrompt('The implementer');
    await save('brief', page.locator('.quick-input-widget'));
    await ui.clear();

    shop.closeTasks();
    shop.write({ '.countersign/policy.json': null });
    shop.model.script.implementer = [...FIX, { cut: 'hang' }];
    await ui.run('View: Toggle Primary Side Bar Visibility');
    await shop.delegate('Three pens cost $3.3000000000000003. Make totals exact.');
    await ui.panel.locator('.line.added', { hasText: 'three pens' }).waitFor();
    await ui.panel.locator('#message').fill('Round each price, not the total.');
    await ui.panel.locator('#message').press('Enter');
    await ui.panel.getByRole('list', { name: 'Conversation' }).getByText('Round each price').waitFor();
    await save('live');
    shop.closeTasks();
  } finally {
    await shop.close();
  }
});
