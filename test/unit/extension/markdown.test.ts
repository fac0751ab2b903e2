import * as fc from 'fast-check';
import { Lexer } from 'marked';
import { expect, test } from 'vitest';
import { literal } from '../../../src/extension/diff/markdown.ts';

const PIECES = ['`', '``', '\\', '\n', ' ', 'a', '[x](command:y)', '<img src=x>', 'http://a.b', '**', '# ', '|', '- '];
const kindsIn = (tokens) => tokens.flatMap(({ type, tokens: inner = [] }) => [type, ...kindsIn(inner)]);

test('in a thread, backticks set code and nothing else is markup', () => {
  expect(kindsIn(Lexer.lex(literal('Call `a[0](b)`')))).toEqual(['paragraph', 'text', 'codespan']);
  const text = fc.array(fc.constantFrom(...PIECES), { maxLength: 14 }).map((pieces) => pieces.join(''));
  const isInert = (one) =>
    kindsIn(Lexer.lex(literal(one))).every((kind) => /^(paragraph|space|text|escape|br|codespan)$/.test(kind));
  fc.assert(fc.property(text, isInert), { seed: 1, numRuns: 2000 });
});
