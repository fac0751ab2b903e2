import { afterAll, afterEach, beforeAll, beforeEach, describe } from 'vitest';
import { QUIET } from '../fixtures/settings.ts';
import { developer } from './developer.ts';
import { lead } from './lead.ts';
import { newcomer } from './newcomer.ts';
import { reviewer } from './reviewer.ts';
import { sampleShop } from './shop.ts';

// A window takes long to start, so all journeys share one, in this order: it begins untrusted and without a key.
const shop = sampleShop();
beforeAll(() => shop.open({ restricted: true, settings: QUIET }));
beforeEach(shop.reset);
afterEach(async ({ task }) => {
  if (task.result?.state === 'fail') await shop.ui.screenshot(`failed-${task.name.slice(0, 30).replace(/\W+/g, '-')}`);
  await shop.ui.clear();
});
afterAll(shop.close);

describe('a newcomer', () => {
  newcomer(shop);
});

describe('with a key', () => {
  beforeAll(async () => {
    await shop.ui.run('Countersign: Set API Key');
    await shop.ui.answer('Set API Key', shop.model.key);
    await shop.ui.notification('key is saved').waitFor();
  });
  describe('a developer', () => {
    developer(shop);
  });
  describe('a reviewer', () => {
    reviewer(shop);
  });
  describe('a lead', () => {
    lead(shop);
  });
});
