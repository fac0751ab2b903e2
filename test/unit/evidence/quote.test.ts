import { expect, test } from 'vitest';
import { placeQuote } from '../../../src/evidence/cite/quote.ts';

const LINES = ['function f(a) {', '  check(a);', '', '  return a +', '    1;', '}', 'check(a);'];

test.each([
  ['at the cited lines', 'check(a)', { start: 2, end: 4 }, { start: 2, end: 4 }],
  ['across lines, whatever the spacing', 'return a + 1;', { start: 4, end: 5 }, { start: 4, end: 5 }],
  ['past the end of the file, by its only place', 'return a +', { start: 290 }, { start: 4, end: 4 }],
  ['in a range that runs off the file', 'check(a)', { start: 6, end: 290 }, { start: 7, end: 7 }],
  ['beginning at the cited line', 'return a + 1;', { start: 4 }, { start: 4, end: 5 }],
])('places a quote %s', (_, quote, claimed, span) => {
  expect(placeQuote(LINES, quote, claimed)).toEqual(span);
});

test.each([
  ['check(b)', 'not there'],
  ['check(a)', '2 places'],
  [' } ', 'too short'],
])('does not place %j at a wrong line', (quote, cause) => {
  expect(placeQuote(LINES, quote, { start: 5 })).toContain(cause);
});
