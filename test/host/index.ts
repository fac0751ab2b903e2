import { deciding } from './deciding.ts';
import { delegating } from './delegating.ts';
import { folders } from './folders.ts';
import { followingUp } from './following-up.ts';
import { leading } from './leading.ts';
import { manifest } from './manifest.ts';
import { models } from './models.ts';
import { reviewing } from './reviewing.ts';
import { Shop } from './shop.ts';
import { typing } from './typing.ts';

// The second folder stays in the window, so its case comes last.
const CASES = {
  ...manifest,
  ...delegating,
  ...reviewing,
  ...followingUp,
  ...deciding,
  ...typing,
  ...leading,
  ...models,
  ...folders,
};

/** The entry that VS Code calls in its extension host. A rejection fails the run. */
export async function run() {
  const shop = await Shop.open();
  const failed = [];
  for (const [name, check] of Object.entries(CASES)) {
    const start = Date.now();
    try {
      await shop.reset();
      await check(shop);
      shop.person.assertDone();
      console.log(`  ✓ ${name} (${Date.now() - start} ms)`);
    } catch (error) {
      failed.push(name);
      console.log(`  ✗ ${name}\n${error.stack}\n    The person saw: ${JSON.stringify(shop.person.seen, null, 2)}`);
    }
  }
  await shop.model.close();
  const total = Object.keys(CASES).length;
  if (failed.length) throw new Error(`${failed.length} of ${total} host tests failed: ${failed.join('; ')}`);
  console.log(`${total} host tests passed.`);
}
