import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { readPage, searchText } from '../../../src/evidence/cite/pages.ts';
import { Blobs } from '../../../src/ledger/blobs.ts';
import { shorten, splitLines } from '../../../src/record/text.ts';
import { temporaryFolder } from '../../fixtures/repository.ts';

async function stored(text, more = { kind: 'log' }) {
  const blobs = new Blobs(temporaryFolder());
  return [blobs, { ...more, blob: await blobs.put(text) }];
}

test('any page holds the lines that splitting the whole text gives, across the edges of what is read at once', async () => {
  const piece = fc.constantFrom(
    '\n',
    '\r\n',
    'é',
    'line\n'.repeat(60_000),
    'é'.repeat(400_000),
    'x'.repeat(2 ** 20 - 1),
  );
  const holds = async (pieces, share) => {
    const lines = splitLines(pieces.join(''));
    const log = await stored(pieces.join(''));
    const firstLine = 1 + Math.floor(share * (lines.length + 1));
    const from = (start) => lines.slice(start, start + 5).map((line) => shorten(line, 4000));
    const page = await readPage(...log, { firstLine, count: 5 });
    expect(page).toEqual({ firstLine, lastLineOfAll: lines.length, lines: from(firstLine - 1) });
    expect((await readPage(...log, { firstLine: 'end', count: 5 })).lines).toEqual(from(Math.max(0, lines.length - 5)));
  };
  const share = fc.integer({ min: 0, max: 100 }).map((percent) => percent / 100);
  await fc.assert(fc.asyncProperty(fc.array(piece, { maxLength: 6 }), share, holds), { seed: 7, numRuns: 30 });
});

test('lines of code are numbered as in their file, when read and when searched', async () => {
  const code = await stored('one\ntwo\nTWO\n', { kind: 'code', firstLine: 40 });
  expect(await readPage(...code, { firstLine: 42 })).toEqual({ firstLine: 42, lastLineOfAll: 42, lines: ['TWO'] });
  expect(await searchText(...code, 'Two')).toEqual({ lines: [41, 42], more: false });
});
