import { afterAll, afterEach, beforeAll, beforeEach, describe } from 'vitest';
import { QUIET } from '../fixtures/settings.ts';
import { bundle } from './bundle.ts';
import { developer } from './developer.ts';
import { hunks } from './hunks.ts';
import { lead } from './lead.ts';
import { newcomer } from './newcomer.ts';
import { reviewer } from './reviewer.ts';
import { sampleShop } from './shop.ts';
import { conversation } from './conversation.ts';
import { longReview } from './long-review.ts';
import { turns } from './turns.ts';

// A window takes long to start, so all journeys share one, in this order: it begins untrusted and without a key.
const shop = sampleShop();
beforeAll(() => shop.open({ restricted: true, settings: QUIET }));
beforeEach(shop.reset);
afterEach(async ({ task }) => {
  if (task.result?.state === 'fail') {
    // The runner reports only when the last journey has ended.
    console.error(`✗ ${task.name}\n${task.result.errors[0].stack}`);
    await shop.ui.screenshot(`failed-${task.name.slice(0, 30).replace(/\W+/g, '-')}`);
    shop.closeTasks();
  }
  await shop.ui.clear();
  const faults = shop.ui.faults.splice(0);
  if (faults.length) throw new Error(`The extension logged errors:\n${faults.join('\n')}`);
});
afterAll(shop.close);

describe('a newcomer', () => {
  newcomer(shop);
});

describe('with a key', () => {
  describe('a developer', () => {
    developer(shop);
    hunks(shop);
    conversation(shop);
    turns(shop);
  });
  describe('a reviewer', () => {
    reviewer(shop);
    bundle(shop);
    longReview(shop);
  });
  describe('a lead', () => {
    lead(shop);
  });
});
