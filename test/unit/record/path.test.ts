import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { displayPath, pathFromBytes, pathToBytes } from '../../../src/record/path.ts';

test('any name survives JSON, byte for byte', () => {
  const piece = fc.oneof(
    fc.uint8Array({ maxLength: 4 }),
    fc.string({ unit: 'binary' }).map((text) => Buffer.from(text)),
  );
  fc.assert(
    fc.property(fc.array(piece), (pieces) => {
      const bytes = Buffer.concat(pieces);
      const stored = Buffer.from(JSON.stringify(pathFromBytes(bytes))).toString();
      expect(Buffer.from(pathToBytes(JSON.parse(stored)))).toEqual(bytes);
    }),
    { seed: 1, numRuns: 1000 },
  );
});

test('a UTF-8 name is itself, a leading byte-order mark included', () => {
  expect(pathFromBytes(Buffer.from('\ufeffsrc/💀é.ts'))).toBe('\ufeffsrc/💀é.ts');
});

test('a displayed name spells out what could mislead', () => {
  expect(displayPath(pathFromBytes(Buffer.from([0x61, 0xe9, 0x0a])) + '\u202e💀')).toBe('a\\xe9\\x0a\\u202e💀');
});
