import { expect, test, vi } from 'vitest';
import { admit } from '../../../src/agent/admission.ts';
import { ModelFailure } from '../../../src/models/model.ts';
import { cloudPriceOf } from '../../../src/models/prices.ts';
import { temporaryFolder } from '../../fixtures/repository.ts';

async function secondsWaitedFor(more) {
  let waited = 0;
  const wait = async (_, ms) => void (waited += ms);
  const admission = { home: temporaryFolder(), endpoint: 'a', signal: new AbortController().signal, wait };
  const failure = new ModelFailure('model-unavailable', 'No.', more);
  await expect(admit(admission, () => Promise.reject(failure))).rejects.toBe(failure);
  return waited / 1000;
}

test('an overload is waited for two minutes, and a server that is down for seconds', async () => {
  expect(await secondsWaitedFor({ isOverloaded: true })).toBe(121.5);
  expect(await secondsWaitedFor({ isOverloaded: true, retryAfterMs: 45_000 })).toBe(135);
  expect(await secondsWaitedFor({})).toBe(3.5);
});

test('a pause that the provider names is kept, and one that is too long ends the wait at once', async () => {
  expect(await secondsWaitedFor({ isOverloaded: true, retryAfterMs: 90_000 })).toBe(180);
  const wait = vi.fn();
  const admission = { home: temporaryFolder(), endpoint: 'a', signal: new AbortController().signal, wait };
  const failure = new ModelFailure('rate-limited', 'No.', { retryAfterMs: 3_600_000 });
  await expect(admit(admission, () => Promise.reject(failure))).rejects.toThrow(
    'No. It asks for a wait of 60 minutes.',
  );
  expect(wait).not.toHaveBeenCalled();
});

test("a request that waits out an earlier one's pause says so", async () => {
  const wait = vi.fn(() => Promise.reject(new Error('Stopped.')));
  const admission = { home: temporaryFolder(), endpoint: 'a', signal: new AbortController().signal, wait };
  const send = vi.fn(() => Promise.reject(new ModelFailure('rate-limited', 'No.', { retryAfterMs: 100_000 })));
  for (const _ of [1, 2]) await expect(admit(admission, send)).rejects.toThrow('Stopped.');
  expect(send).toHaveBeenCalledOnce();
  expect(wait.mock.calls.map(([{ message }]) => message)).toEqual(['No.', expect.stringContaining('earlier request')]);
});

test.each([
  ['global.anthropic.claude-opus-5-5', true, 4],
  ['eu.anthropic.claude-haiku-4-5-20251001-v1:0', false, 1.1],
  ['claude-opus-4-5@20251101', true, 5],
  ['arn:aws:bedrock:eu-west-1:1:application-inference-profile/abc', false, undefined],
])('%s has its list price in a cloud', (id, isGlobal, input) => {
  expect(cloudPriceOf(id, {}, isGlobal)?.input).toBe(input);
});
