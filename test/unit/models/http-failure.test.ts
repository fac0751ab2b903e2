import { expect, test } from 'vitest';
import { httpFailure } from '../../../src/models/http-failure.ts';

const failureOf = (error) => httpFailure(error, { baseURL: 'http://127.0.0.1', apiKey: '' }, 'small');
const listed = (code, message, details) =>
  Object.assign(new Error(`${code} ${JSON.stringify([{ error: { code, message, details } }])}`), { status: code });

test("Google's errors come in a list, and name their own wait", () => {
  const quota = (quotaId) => [{ violations: [{ quotaId }] }, { retryDelay: '40s' }];
  expect(failureOf(listed(429, 'Slow down.', quota('RequestsPerMinute')))).toMatchObject({
    code: 'rate-limited',
    message: '127.0.0.1 is limiting requests (Slow down).',
    retryAfterMs: 40_000,
  });
  expect(failureOf(listed(429, 'Slow down.', quota('RequestsPerDayPerProject'))).code).toBe('quota-exceeded');
});

test.each([
  [403, 'small requires moderation. Your input was flagged', 'model-error', 'refused the content'],
  [429, 'Request too large for small on tokens per min', 'too-long', 'too long'],
  [404, 'Resource not found', 'unknown-model', '/openai/v1'],
  [404, 'Model use case details have not been submitted', 'unknown-model', 'not offer small to you yet'],
  [400, 'Retry your request with the ID or ARN of an inference profile', 'unknown-model', 'global.small'],
])('%i "%s" gets its own advice', (status, message, code, advice) => {
  expect(failureOf({ status, error: { message } })).toMatchObject({ code, message: expect.stringContaining(advice) });
});
