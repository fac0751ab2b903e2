import { expect, test } from 'vitest';
import { applyEdits, editsOf } from '../../../src/ecosystems/syntax/code.ts';
import { parse } from '../../../src/ecosystems/syntax/parse.ts';
import { changedHunks } from '../../../src/evidence/hunks/changed-code.ts';
import { change } from '../../fixtures/change.ts';
import { ASSETS } from '../../fixtures/repository.ts';

const hunksOf = async (path, before, after) =>
  changedHunks(await change({ before: { [path]: before }, after: { [path]: after } }));

test.each([
  ['a.js', "f(x => x, 'a');", 'f(\n  (x) => x, // Same.\n  "a",\n)', 'comments'],
  ['a.js', 'x = (a + b) * c;', 'x = a + b * c;', 'code'],
  ['a.js', 'f(a)(b);', 'f(a, b);', 'code'],
  ['a.js', 'x = `a\nb`;', 'x = `a\n b`;', 'code'],
  ['a.js', 'function f() { return\n1 }', 'function f() { return 1 }', 'code'],
  [
    'a.ts',
    'export function f(a, b) { return a; }',
    "import type { B } from 'b';\nexport type C = B;\nexport function f<T>(a: T, b?: B): T { return a! as T; }",
    'types',
  ],
  ['a.ts', 'enum E { A }', 'enum E { B }', 'code'],
  [
    'a.py',
    'def f(a, b=1):\n    return a',
    'from typing import Any\ndef f(a: Any, b: int = 1) -> Any:\n    """Gives a."""\n    return a',
    'types',
  ],
  ['a.py', 'if a:\n    b()\nc()', 'if a:\n    b()\n    c()', 'code'],
  ['a.py', 'x = (a,)', 'x = (a)', 'code'],
  ['a.py', 'x = a[1:]', 'x = a[:1]', 'code'],
  ['a.py', 'class A:\n    x: int', 'class A:\n    x: str', 'code'],
  ['a.go', 'package a\n// A\nvar A int', 'package a\n//go:embed a\nvar A int', 'code'],
  ['a.rs', 'fn f() { a() }', 'fn f() { a(); }', 'code'],
  ['A.java', 'class A { void f() {} }', 'class A {\n  /** F. */\n  void f() {}\n}', 'comments'],
  ['a.rb', 'a = 1', '# One.\na = 1', 'comments'],
  ['a.c', 'int a;', '#include <b.h>\nint a;', 'code'],
  ['rates.json', '1', '2', 'data'],
  ['eslint.config.js', 'a', 'b', 'tooling'],
])('in %s, %j to %j changes %s', async (path, before, after, changes) => {
  expect(await hunksOf(path, `${before}\n`, `${after}\n`)).toMatchObject([{ changes }]);
});

test.each([
  [
    'a.js',
    "#!/usr/bin/env node\n'use strict'\nconst f = (a) =>\n  (b) =>\n    a + b // Sum.\nif (f)\n  for (const a of f)\n    g = () =>\n      a\nelse\n  h() // Last.\nl: while (f)\n  continue l\nswitch (f) {\n  case 1:\n    g()\n}\nclass A { m() { 'use strict'\n g() } }",
    14,
  ],
  [
    'a.py',
    '"""D."""\nfrom __future__ import annotations\n@d\ndef f(a):\n\t"""Only."""\nclass A:\n\tx = 1\n\tdef m(self):\n\t\tfor a in b: g()\n\t\tif a:\n\t\t\tpass\n\t\telif (n := b):\n\t\t\tg(\n\t\t\t\tlambda: 1)',
    10,
  ],
  [
    'A.java',
    'import a.B;\nclass A {\n  int x = 1;\n  A() {\n    this(1);\n    g();\n  }\n  int f(int a) {\n    if (a > 0)\n      return 1;\n    else\n      g();\n    return switch (a) {\n      default -> 2;\n    };\n  }\n}',
    9,
  ],
])('%s still parses with a probe on every line that runs', async (path, text, lines) => {
  const [{ sites, file }] = await hunksOf(path, '', `${text}\n`);
  const { call, insertions } = file.grammar.code.recording(file.root, { name: 'ran', probes: 99, path: '/tmp/ran' });
  const probes = [...new Set(sites.values())].map(({ probe }, at) => probe(call(at)));
  const probed = applyEdits(file.text, editsOf([...insertions, ...probes]));
  const syntax = await parse(probed, file.grammar.language, ASSETS);
  expect([sites.size, syntax.errors, await file.grammar.syntaxError?.(syntax, probed, path)]).toEqual([
    lines,
    [],
    undefined,
  ]);
});
