import { expect, test, vi } from 'vitest';
import { forwardedPorts, networkGate } from '../../../src/sandbox/network.ts';

test.each([
  ['example.test', 'EXAMPLE.test.', 443, true],
  ['example.test', 'api.example.test', 443, false],
  ['example.test', 'example.test.other.test', 443, false],
  ['*.example.test', 'a.b.example.test', 443, true],
  ['*.example.test', 'example.test', 443, false],
  ['*.example.test', 'notexample.test', 443, false],
  ['example.test:8443', 'example.test', 8443, true],
  ['example.test:8443', 'example.test', 443, false],
  ['[::1]:8080', 'localhost', 8080, true],
  ['localhost', 'example.test', 80, false],
  ['*', 'example.test', 443, true],
  ['*', '127.0.0.1', 5432, false],
])('%s admits %s on port %i: %s', async (pattern, host, port, expected) => {
  expect(await networkGate({ hosts: [pattern] }).admits(host, port)).toBe(expected);
});

test('an approved port is a port of this machine alone', async () => {
  const gate = networkGate({ ports: [5432] });
  expect([await gate.admits('localhost', 5432), await gate.admits('example.test', 5432)]).toEqual([true, false]);
  expect(forwardedPorts({ ports: [5432], hosts: ['localhost:8080', 'example.test:9090'] })).toEqual([5432, 8080]);
});

test('a command cannot raise questions without end', async () => {
  const askHost = vi.fn(async () => false);
  const gate = networkGate({ askHost });
  for (let index = 0; index < 500; index++) await gate.admits(`${index}.example.test`, 443);
  expect([askHost.mock.calls.length, gate.visits().hostsRefused.length]).toEqual([10, 100]);
});
