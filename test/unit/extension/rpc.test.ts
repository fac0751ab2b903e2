import { EventEmitter } from 'node:events';
import { deserialize, serialize } from 'node:v8';
import { expect, test } from 'vitest';
import { connectProcess } from '../../../src/extension/core/rpc.ts';
import { ModelFailure } from '../../../src/models/model.ts';
import { Failure } from '../../../src/record/failure.ts';

/** Two ends that copy their messages as a child process's channel does. */
function remoteOf(functions) {
  const [near, far] = [new EventEmitter(), new EventEmitter()];
  const sender = (to) => (message) => queueMicrotask(() => to.emit('message', deserialize(serialize(message))));
  connectProcess(Object.assign(far, { send: sender(near) }), functions);
  return connectProcess(Object.assign(near, { send: sender(far) }), {});
}

test('bytes, undefined and a name that is not UTF-8 arrive as they were', async () => {
  const data = { bytes: Uint8Array.of(0, 255), missing: undefined, path: 'caf\udce9' };
  expect(await remoteOf({ echo: (value) => value }).echo(data)).toStrictEqual(data);
});

test.each([
  [Failure, new Failure('refused', 'wrong-state', 'It is running.')],
  [ModelFailure, new ModelFailure('rate-limited', 'Try later.', 2000)],
  [Error, new TypeError('It is not a function.')],
])('error %# keeps its class and its fields', async (kind, error) => {
  const arrived = await remoteOf({ fail: () => Promise.reject(error) })
    .fail()
    .catch((caught) => caught);
  expect(arrived).toBeInstanceOf(kind);
  expect(arrived).toMatchObject({ ...error, name: error.name, message: error.message });
});
