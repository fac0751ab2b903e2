import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { CART, type Shop } from './shop.ts';

export function turns(shop: Shop) {
  test('an agent is connected from the editor alone, and its turn is shown and rolled back', async () => {
    const { ui } = shop;
    await ui.run('Countersign: Connect an Agent');
    await ui.pick('Connect an Agent', 'Claude Code');
    await ui.page
      .locator('.view-line', { hasText: /hook\sstart/ })
      .first()
      .waitFor();
    await ui.screenshot('connect');
    await ui.notification('Connect Claude Code?').getByRole('button', { name: 'Write It' }).click();
    await ui.notification('Claude Code is connected').waitFor();
    const { hooks } = JSON.parse(shop.read('.claude/settings.json'));
    function fire(event, more) {
      const input = JSON.stringify({ session_id: 'chat', cwd: shop.root, prompt: 'Double it', ...more });
      return JSON.parse(execFileSync('/bin/sh', ['-c', hooks[event][0].hooks[0].command], { input, env: shop.env }));
    }

    fire('UserPromptSubmit');
    await ui.row(/Claude Code.*In a turn/).waitFor();
    shop.write({ 'src/cart.js': CART.replace('price * quantity', '2 * price * quantity') });
    expect(fire('Stop').decision).toBe('block');
    fire('Stop', { stop_hook_active: true });
    await ui.row('In a turn').waitFor({ state: 'detached' });
    await ui.row(/Claude Code · 1 turn/).waitFor();
    await ui.row(/Double it.*Blocked/).click();
    await ui.seeInPanel('This turn left a fault in your files');
    await ui.screenshot('turn');
    await ui.press('Roll Back');
    await ui.seeStatus('Rolled back');
    expect(shop.read('src/cart.js')).toBe(CART);

    await ui.run('Countersign: Connect an Agent');
    await ui.pick('Connect an Agent', 'Disconnect Claude Code');
    await ui.notification('Disconnect Claude Code?').getByRole('button', { name: 'Write It' }).click();
    await expect.poll(() => shop.git('status', '--porcelain')).toBe('');
  });
}
