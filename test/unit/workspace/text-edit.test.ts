import { expect, test } from 'vitest';
import { replaceOnce, rewrite } from '../../../src/workspace/text-edit.ts';

const raw = (text) => Buffer.from(text, 'latin1');
const utf16le = (text) => Buffer.from(`\ufeff${text}`, 'utf16le');
const utf16be = (text) => utf16le(text).swap16();
const SHIFT_JIS = '\x95\x5c\x8e\xa6';

test.each([
  ['CRLF', raw('a\r\nb\r\n'), 'b', 'x\ny', raw('a\r\nx\r\ny\r\n')],
  ['CRLF, searched with LF', raw('a\r\nb\r\nc'), 'a\nb\n', 'x\n', raw('x\r\nc')],
  ['no final newline', raw('a\r\nb'), 'b', 'x\ny', raw('a\r\nx\r\ny')],
  ['mixed endings', raw('a\nb\r\nc\nd\r\n'), 'a\nb\nc', 'a\nB\nc', raw('a\nB\r\nc\nd\r\n')],
  ['a stray byte elsewhere', raw('a\n\x99\n'), 'a', 'b', raw('b\n\x99\n')],
  ['a stray byte in UTF-8', raw('\xc3\xa9 a\n\x99\n'), 'a', 'ü', raw('\xc3\xa9 \xc3\xbc\n\x99\n')],
  ['Latin-1', raw('caf\xe9\n'), 'café', 'thé', raw('th\xe9\n')],
  ['Shift-JIS on the same line', raw(`a = "${SHIFT_JIS}"\n`), 'a =', 'b =', raw(`b = "${SHIFT_JIS}"\n`)],
  ['UTF-16 LE', utf16le('é\r\nb\r\n'), 'b', '😀\nc', utf16le('é\r\n😀\r\nc\r\n')],
  ['UTF-16 BE', utf16be('a\nb\n'), 'a', 'é', utf16be('é\nb\n')],
  ['a BOM', Buffer.from('\ufeffa\n'), 'a', '$& é', Buffer.from('\ufeff$& é\n')],
  ['a first line that is blank', raw('\na\n'), '\na', 'b', raw('b\n')],
  ['lines that are joined', raw('a\r\nb\r\n'), 'a\n', 'a ', raw('a b\r\n')],
])('an edit keeps every other byte: %s', (_, before, search, replacement, after) => {
  expect(replaceOnce(before, search, replacement)).toEqual(after);
});

test.each([
  ['a BOM and CRLF', Buffer.from('\ufeffé\r\n'), 'à\nb\n', Buffer.from('\ufeffà\r\nb\r\n')],
  ['the endings of the lines that stay', raw('a\nb\r\nc\n'), 'a\nb\nC\n', raw('a\nb\r\nC\n')],
  ['UTF-16', utf16be('a\r\n'), '\ufeffb\n', utf16be('b\r\n')],
  ['Latin-1', raw('\xe9\n'), 'é\nà\n', raw('\xe9\n\xe0\n')],
  ['nothing, for a new file', undefined, 'é\r\n', Buffer.from('é\r\n')],
])('a whole-file write keeps %s', (_, before, content, after) => {
  expect(rewrite(before, content)).toEqual(after);
});

test.each([
  [
    'spaces for tabs',
    raw('x\n\tif (a) {\n'),
    '  if (a) {',
    'b',
    /line 2, and differs only in white space.*\n\tif \(a\) \{$/,
  ],
  ['two matches', raw('a\nb\na\n'), 'a', 'b', /more than once, at lines 1.*3/],
  ['no search text', raw('a'), '', 'b', /empty/],
  ['a binary file', raw('a\0'), 'a', 'b', /binary/],
  ['a character that the encoding lacks', raw('a \xe9\n'), 'a', '→', /may lack "→"/],
])('an edit is refused with its cause: %s', (_, before, search, replacement, message) => {
  expect(() => replaceOnce(before, search, replacement)).toThrow(message);
});
