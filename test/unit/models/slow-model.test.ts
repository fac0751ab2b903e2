import { expect, onTestFinished, test, vi } from 'vitest';
import { Conversation } from '../../../src/agent/conversation.ts';
import { ModelFailure } from '../../../src/models/model.ts';
import { temporaryFolder } from '../../fixtures/repository.ts';

test('the person is told once why a local model is slow', async () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const events = [];
  const reply = { stop: 'end', usage: { input: 1, output: 1, cacheRead: 0, cacheWrite: 0 } };
  const session = { ledger: { append: async (event) => events.push(event) }, meter: {} };
  const model = { id: 'small', endpoint: 'http://localhost:8080/v1', price: null };
  const conversation = new Conversation(
    { id: 'tests', role: 'reviewer', session },
    { model, system: '', tools: [], opening: '' },
  );
  const toldAfter = async (minutes) => {
    session.meter.request = () => new Promise((resolve) => setTimeout(resolve, minutes * 60_000, reply));
    await Promise.all([conversation.next(), vi.runAllTimersAsync()]);
    return events.splice(0).flatMap(({ text }) => text ?? []);
  };
  expect(await toldAfter(1)).toEqual([]);
  expect(await toldAfter(3)).toEqual([expect.stringMatching(/reviewer has waited 2 minutes for small. On a CPU/)]);
  expect(await toldAfter(3)).toEqual([]);
});

test('a rate limit is not put down to the CPU', async () => {
  const events = [];
  const limited = new ModelFailure('rate-limited', 'It is limiting requests.', { retryAfterMs: 0 });
  const reply = { stop: 'end', usage: { input: 1, output: 1, cacheRead: 0, cacheWrite: 0 } };
  vi.useFakeTimers({ toFake: ['setTimeout'] });
  onTestFinished(() => void vi.useRealTimers());
  const respond = vi
    .fn()
    .mockRejectedValueOnce(limited)
    .mockImplementationOnce(async () => {
      vi.advanceTimersByTime(3 * 60_000);
      return reply;
    });
  const session = {
    home: temporaryFolder(),
    ledger: { append: async (event) => events.push(event) },
    redactor: { text: async (text) => text },
    meter: { request: (_role, _model, _tokens, send) => send(1), untimed: async () => undefined },
  };
  const model = { id: 'small', endpoint: 'http://localhost:8080/v1', price: null, respond };
  await new Conversation(
    { id: 'tests', role: 'reviewer', session },
    { model, system: '', tools: [], opening: '' },
  ).next();
  expect(events.flatMap(({ text }) => text ?? [])).toEqual(['Trying again: It is limiting requests.']);
});
