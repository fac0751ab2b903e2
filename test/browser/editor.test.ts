import { describe } from 'vitest';
import { deciding } from './deciding.ts';
import { delegating } from './delegating.ts';
import { keyless } from './keyless.ts';
import { openShop } from './shop.ts';

// A window takes long to start, so all journeys share one, in this order: it begins untrusted and without a key.
const shop = openShop();
describe('without a key', () => {
  keyless(shop);
});
describe('delegating', () => {
  delegating(shop);
});
describe('deciding', () => {
  deciding(shop);
});
