import { expect, test } from 'vitest';
import { claimOf } from '../../../src/agent/acp/claim.ts';
import { repoPathOf } from '../../../src/agent/tools/repo-path.ts';
import { httpFailure } from '../../../src/models/http-failure.ts';
import { readReply } from '../../../src/models/openai/reply.ts';
import { Claim } from '../../../src/record/agent.ts';
import { Usage } from '../../../src/record/budget.ts';
import { Failure } from '../../../src/record/failure.ts';
import { customLenses } from '../../../src/review/model/custom.ts';
import { chunk } from '../../fixtures/chat-server.ts';
import { always, damaged, mistyped, unlessRefused } from '../../fixtures/damage.ts';

test('a mistyped stream fails, or gives a reply that the ledger can hold', () => {
  const chunks = [
    chunk({ content: 'Hm', reasoning_content: 'So' }),
    chunk({ tool_calls: [{ index: 0, id: 'a', function: { name: 'read', arguments: '{"n":1}' } }] }, 'tool_calls'),
    { choices: [], usage: { prompt_tokens: 9, completion_tokens: 3, prompt_tokens_details: { cached_tokens: 4 } } },
  ];
  const request = { system: '', tools: [], messages: [], maxOutputTokens: 99 };
  return always(mistyped(chunks), 500, async (stream) => {
    // The provider words any error as a request that did not complete.
    const reply = await readReply(stream, request).catch(() => undefined);
    if (!reply) return;
    const { input, cacheRead } = Usage.parse(reply.usage);
    expect(input + cacheRead).toBeGreaterThan(0);
    for (const text of [reply.message.text, ...reply.message.calls.flatMap(({ id, name }) => [id, name])])
      expect(text).toBeTypeOf('string');
  });
});

test('any error body is named, without the key', () => {
  const apiKey = 'a-dummy-key';
  return always(mistyped({ error: { message: `No ${apiKey}`, code: 'a', type: 'b' } }), 100, (error) => {
    const cause = Object.assign(new Error(`400 ${JSON.stringify(error)}`), { status: 400, error });
    const { code, message } = httpFailure(cause, { baseURL: 'http://127.0.0.1', apiKey }, 'small');
    expect([code, message.includes(apiKey)]).toEqual(['model-error', false]);
  });
});

test('a damaged lens is refused, or can say whether it applies', () =>
  always(damaged("---\npaths: ['src/**', '*.ts']\n---\nCheck the cents.\n"), 400, async (text) => {
    const tree = { files: async () => [{ path: '.countersign/lenses/money.md' }], readText: async () => text };
    const read = await customLenses(tree, []).catch((error) => error);
    if (read instanceof Failure) return;
    expect(read).toMatchObject([{ id: 'money' }]);
    expect(read[0].trigger([{ path: 'src/a.ts' }]) ?? 'money.md').toContain('money.md');
  }));

test("an agent's damaged last words are a claim, and name only what they hold", () =>
  always(damaged('Done.\n- **Dependency `left-pad`:** it pads.\nDependency @a/b: why\n'), 300, (words) => {
    for (const { name, reason } of Claim.parse(claimOf(words)).dependencies)
      expect([words.includes(name), words.includes(reason)]).toEqual([true, true]);
  }));

test("a model's damaged path is refused, or stays inside the repository", () =>
  always(damaged('./src/../a/b.ts'), 500, (spelled) => {
    expect(unlessRefused(() => repoPathOf(spelled)) ?? '').not.toMatch(/^\/|(^|\/)\.\.(\/|$)/);
  }));
