import { once } from 'node:events';
import { expect, test } from 'vitest';
import { Bridge } from '../../../src/extension/core/bridge.ts';
import { ModelFailure } from '../../../src/models/model.ts';
import { Conflict } from '../../../src/record/conflict.ts';
import { Failure } from '../../../src/record/failure.ts';

/** Two ends whose messages are copied and delayed, as between processes. */
function reach(entry) {
  const to = (end) => (message) => {
    const copy = structuredClone(message);
    setImmediate(() => end().receive(copy));
  };
  const near = new Bridge(to(() => far));
  const far = new Bridge(
    to(() => near),
    entry,
  );
  return near;
}

test('data is copied, and functions, promises and iterables are used from afar', async () => {
  const result = await reach(async ({ double }, bytes) => ({
    bytes,
    later: double(21),
    lines: (async function* () {
      yield* ['one', 'two\udcff'];
    })(),
  })).enter({ double: (number) => number * 2 }, Uint8Array.of(0, 255));
  expect(result.bytes).toEqual(Uint8Array.of(0, 255));
  expect(await result.later).toBe(42);
  expect(await Array.fromAsync(result.lines)).toEqual(['one', 'two\udcff']);
});

test.each([
  [new ModelFailure('rate-limited', 'Slow down', 500), ModelFailure, { code: 'rate-limited', retryAfterMs: 500 }],
  [new Conflict([{ path: 'a', reason: 'edited' }], ''), Failure, { kind: 'refused', conflicts: [{ path: 'a' }] }],
  [Object.assign(new TypeError('Bad'), { uncopiable() {} }), Error, { name: 'TypeError', message: 'Bad' }],
])('%s arrives with its kind and fields', async (thrown, kind, fields) => {
  const error = await reach(() => Promise.reject(thrown))
    .enter()
    .catch((caught) => caught);
  expect(error).toBeInstanceOf(kind);
  expect(error).toMatchObject(fields);
});

test.each(['before the call', 'on its way', 'during it'])('an abort %s reaches the other side', async (when) => {
  const controller = new AbortController();
  if (when === 'before the call') controller.abort();
  const near = reach(async ({ signal, started }) => {
    await started();
    if (!signal.aborted) await once(signal, 'abort');
    return 'aborted';
  });
  const calling = near.enter({ signal: controller.signal, started: () => when === 'during it' && controller.abort() });
  if (when === 'on its way') controller.abort();
  expect(await calling).toBe('aborted');
});

test('when the other side has gone, waiting and later calls fail', async () => {
  const near = reach(() => new Promise(() => {}));
  const waiting = near.enter();
  near.break(new Error('Gone'));
  await expect(waiting).rejects.toThrow('Gone');
  await expect(near.enter()).rejects.toThrow('Gone');
});

test('a result that cannot be copied fails its call', async () => {
  await expect(reach(() => [() => {}]).enter()).rejects.toThrow(/could not be cloned/);
});
