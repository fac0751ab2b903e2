// Writes docs/images from the packaged extension, on the sample and its replay. `npm run screenshots` calls it.
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { sampleShop } from './shop.ts';
import { ROOT } from '../../scripts/setup/paths.mjs';
import { main } from '../../scripts/setup/run.mjs';

const IMAGES = join(ROOT, 'docs/images');
const POLICY = { paths: { protect: ['migrations/'] }, commands: { ask: ['npm install'], deny: ['git push'] } };

await main(async () => {
  mkdirSync(IMAGES, { recursive: true });
  const shop = sampleShop();
  try {
    await shop.open({ settings: { 'workbench.colorTheme': 'Default Dark Modern', 'comments.openView': 'never' } });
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
  } finally {
    await shop.close();
  }
});
