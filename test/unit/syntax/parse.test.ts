import { expect, test } from 'vitest';
import { languageOf } from '../../../src/ecosystems/syntax/language.ts';
import { parse } from '../../../src/ecosystems/syntax/parse.ts';
import { ASSETS } from '../../fixtures/repository.ts';

test('a missing grammar is an error, and a later call with the right folder works', async () => {
  // Another file in this worker may have loaded the grammar already.
  const fresh = await import('../../../src/ecosystems/syntax/parse.ts?unloaded');
  await expect(fresh.parse('x', 'python', '/no/such/folder')).rejects.toThrow('tree-sitter-python.wasm');
  expect(await fresh.parse('x', 'python', ASSETS)).toMatchObject({ errors: [] });
});

test('every grammar loads, also when all are asked for at once', async () => {
  const samples = {
    'a.js': 'function f() {}',
    'a.ts': 'function f(x: number) { return <T>x; }',
    'a.tsx': 'function f(x: number) { return <b />; }',
    'a.py': 'def f():\n    pass\n',
    'a.go': 'func f() {}\n',
    'a.rs': 'fn f() {}',
    'A.java': 'class f {}',
  };
  const parsed = await Promise.all(
    Object.entries(samples).map(([path, text]) => parse(text, languageOf(path), ASSETS)),
  );
  for (const { root, errors } of parsed) {
    expect(errors).toEqual([]);
    expect(root.children[0].field('name').text).toBe('f');
  }
});

test.each([
  ['#!/usr/bin/env node\n', 'javascript'],
  ['#!/usr/bin/python3.11 -u\r\n', 'python'],
  ['#!/usr/bin/env -S deno run\n', 'typescript'],
  ['#!/bin/sh\n# node\n', undefined],
])('a script that starts with %j is %s', (text, language) => {
  expect(languageOf('bin/tool', text)).toBe(language);
});

test('text and lines are right after astral characters and CRLF', async () => {
  const { root } = await parse('// 😀é\r\n\r\nrun(\r\n  "😀",\r\n);\r\n', 'javascript', ASSETS);
  const [call] = root.findAll('call_expression');
  expect([call.line, call.endLine, call.field('arguments').children[0].text]).toEqual([3, 5, '"😀"']);
});

test('reformatted code is equal once normalized, and edited code is not', async () => {
  const normalized = async (text) => (await parse(text, 'javascript', ASSETS)).root.normalized;
  expect(await normalized("f( 'a',\n b, ) // why")).toBe(await normalized('f("a", b);'));
  expect(await normalized('f("a ", b)')).not.toBe(await normalized('f("a", b)'));
});

test('a syntax error is located, and type annotations in JavaScript are none', async () => {
  const { errors } = await parse('ok();\nlet = = ;\n', 'javascript', ASSETS);
  expect(errors[0].line).toBe(2);
  expect((await parse('function f(x: string): void {}', 'javascript', ASSETS)).errors).toEqual([]);
});

test('a file that is too deep or too large gets a reason', async () => {
  expect((await parse(`${'['.repeat(5000)}${']'.repeat(5000)}`, 'javascript', ASSETS)).reason).toMatch(/nested/);
  expect((await parse('x;'.repeat(1_000_000), 'javascript', ASSETS)).reason).toMatch(/characters/);
});
