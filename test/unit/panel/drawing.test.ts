import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { diffTokens } from '../../../webview-ui/code/diff-tokens.ts';
import { highlight } from '../../../webview-ui/code/syntax.ts';
import colours from '../../panel/theme-colours.json';

const textOf = (tokens) => tokens.map(({ text }) => text).join('');
const diffOf = (...lines) =>
  lines.map((line) => ({ kind: { '+': 'added', '-': 'removed', ' ': 'context' }[line[0]], text: line.slice(1) }));
const wordsOf = (...lines) =>
  diffTokens('a.js', diffOf(...lines)).map((row) => textOf(row.filter(({ className }) => /\bword$/.test(className))));

test('colours and marks never change a character of a diff', async () => {
  const piece = fc.constantFrom(
    '/*',
    '*/',
    ' * ',
    '"',
    "'",
    '`',
    '${',
    '}',
    '<a>',
    '&amp;',
    'if',
    ' ',
    '\t',
    '\r',
    '😀',
    'x',
  );
  const line = fc.tuple(fc.constantFrom('+', '-', ' '), fc.array(piece)).map(([sign, parts]) => sign + parts.join(''));
  const path = fc.constantFrom('a.tsx', 'a.py', 'a.html', 'a.yml', 'Dockerfile', 'a.unknown', 'constructor', 'a.');
  const holds = async (name, lines) =>
    void expect(diffTokens(name, diffOf(...lines)).map(textOf)).toEqual(lines.map((one) => one.slice(1)));
  await fc.assert(fc.asyncProperty(path, fc.array(line, { minLength: 1 }), holds), { seed: 7, numRuns: 200 });
});

test('an edited line has its changed words marked, and a rewritten one has none', () => {
  expect(wordsOf('-return a - b;', '+return a + b;')).toEqual(['-', '+']);
  expect(wordsOf('-log(total);', '-const n = 1;', '+const n = 20;')).toEqual(['', '1', '20']);
  expect(wordsOf('-throw new Error(message);', '+count += 1')).toEqual(['', '']);
});

test('an excerpt that begins inside a comment is coloured as one', () => {
  const [words, , code] = highlight('a.ts', [" * It's new, if it can be.", ' */', 'const a = 1;']);
  expect(words.map(({ className }) => className)).toEqual(['hljs-comment']);
  expect(code[0]).toEqual({ text: 'const', className: 'hljs-keyword' });
});

test('the themes that the panel is tested in have every colour that it uses', () => {
  const folder = join(import.meta.dirname, '../../../webview-ui/styles');
  const styles = readdirSync(folder).map((name) => readFileSync(join(folder, name), 'utf8'));
  const used = [...styles.join().matchAll(/--vscode-([\w-]+)/g)].map(([, name]) => name);
  expect(used.length).toBeGreaterThan(20);
  expect(used.filter((name) => !name.includes('font') && !(name in colours))).toEqual([]);
});
