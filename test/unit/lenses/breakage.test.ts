import { expect, test } from 'vitest';
import { breakageLens } from '../../../src/lenses/breakage/lens.ts';
import { reviewWith } from '../../fixtures/lens.ts';

/** `edits` are files of the result. One that is undefined is deleted. */
async function raised(before, edits) {
  const after = Object.fromEntries(Object.entries({ ...before, ...edits }).filter(([, text]) => text !== undefined));
  return (await reviewWith(breakageLens, { before, after })).summary;
}
const edited = (path, before, after) => raised({ [path]: `${before}\n` }, { [path]: `${after}\n` });

test.each([
  ['a.js', 'f(1);', 'f(1;'],
  ['a.ts', 'function f() {}', 'function f() {'],
  ['a.py', 'def f():\n    pass', 'def f(:\n    pass'],
  ['a.py', 'def f():\n    a()', 'def f():\n    a()\n      b()'],
  ['a.py', 'if a:\n    b()', 'if a:\nb()'],
  ['a.py', 'a()', 'if b:\n    try:\n        a()\n      except E:\n        c()'],
  ['a.py', 'a()', 'try:\n    a()\nb()'],
  ['a.go', 'package a', 'package a\nfunc {'],
  ['a.json', '{"a": 1}', '{"a": 1,}'],
  ['a.yml', 'a: 1', 'a: [1'],
  ['a.toml', 'a = 1', 'a = '],
  ['a.xml', '<a/>', '<a>'],
  ['a.ipynb', '{"cells": []}', '{"cells": [}'],
])('H5: %s, from %j to %j, no longer parses', async (...edit) => {
  expect(await edited(...edit)).toEqual(['high syntax-error']);
});

const CONFLICT = '<<<<<<< HEAD\na\n=======\nb\n>>>>>>> other';

test.each(['a.js', 'a.ini', 'a.md', 'a.ipynb'])('H5: conflict markers in %s', async (path) => {
  expect(await edited(path, '1', CONFLICT)).toEqual(['high conflict-markers']);
});

test.each([
  ['a.ts', 'a;', 'export type * from "./a";\nclass A<in out T> { static accessor x = 1; }'],
  ['a.js', 'a(', 'b('],
  ['tsconfig.json', '{}', '{ /* Strict. */ "a": 1, }'],
  ['a.json', '\uFEFF{}\r', '\uFEFF{"a": 1}\r'],
  ['a.yml', 'a: 1', 'a: !Ref b\n---\nc: !!python/name:d\ne: ${{ f }}'],
  ['chart.yml', 'a: 1', '{{- if .a }}\na: 1\n{{- end }}'],
  ['test/fixtures/a.json', '{}', '{'],
  ['a.md', 'Merging', `Merging\n=======\n\`\`\`\n${CONFLICT}\n\`\`\``],
  ['a.py', 'a = 1', `a = """\n${CONFLICT}\n"""`],
  ['a.js', 'a();', '// The rest of the list stays the same.\na();'],
  ['a.py', 'def f():\n    a()\n    b()\n    c()', '# The remaining calls moved to g.\nfrom os import sep'],
])('%s, from %j to %j, is sound', async (...edit) => {
  expect(await edited(...edit)).toEqual([]);
});

test.each([
  ['a.js', '// ... rest of the code unchanged ...'],
  ['a.js', '/* existing handlers remain the same */'],
  ['a.py', '# ... (other methods omitted for brevity)'],
  ['a.rb', '# ... existing code ...'],
  ['a.yml', '# keep the existing jobs'],
])('H6: in %s, `%s` stands for code', async (path, note) => {
  expect(await edited(path, 'a\nb\nc\nd', `a\n${note}`)).toEqual(['high elided-code']);
});

const JS = {
  'lib/a.js': 'export function one() {}\nexport const two = 2;\n',
  'lib/index.js': "export * from './a.js';\n",
};
const CJS = { 'a.js': 'exports.one = 1;\nexports.two = 2;\n' };
const PY = { 'p/__init__.py': '', 'p/a.py': 'def one(): pass\ntwo = 2\n' };

test.each([
  [{ ...JS, 'b.js': "import { two } from './lib';\n" }, { 'lib/a.js': 'export function one() {}\n' }],
  [{ ...JS, 'b.js': "import * as a from './lib/a.js';\na.two;\n" }, { 'lib/a.js': 'export function one() {}\n' }],
  [JS, { 'lib/a.js': undefined }],
  [{ ...CJS, 'b.js': "const { two } = require('./a');\n" }, { 'a.js': 'exports.one = 1;\n' }],
  [{ ...PY, 'p/b.py': 'def f():\n    from .a import two\n' }, { 'p/a.py': 'def one(): pass\n' }],
  [{ ...PY, 'b.py': 'import p.a\nprint(p.a.two)\n' }, { 'p/a.py': 'def one(): pass\n' }],
  [{ 'a.py': 'def helper_of(): pass\ndef f(): helper_of()\n' }, { 'a.py': 'def f(): helper_of()\n' }],
])('what is removed and still used is named: %j', async (before, edits) => {
  expect(await raised(before, edits)).toEqual(['high removed-but-used']);
});

test.each([
  [
    { ...JS, 'b.js': "import { two } from './lib';\n" },
    { 'lib/a.js': "export function one() {}\nexport * from './c.js';\n", 'lib/c.js': 'export const two = 3;\n' },
  ],
  [{ ...CJS, 'b.js': "const { two } = require('./a');\n" }, { 'a.js': 'module.exports = make();\n' }],
  [{ ...PY, 'b.py': 'from p.a import two\n' }, { 'p/a.py': 'from os import sep as two\n' }],
  [
    { 'package.json': '{ "dependencies": { "left": "1" } }' },
    { 'a.js': "import 'left/pad';\nimport 'node:fs';\nimport '#own';\nimport '@/b';\n" },
  ],
  [
    { 'b.js': "require('peer');\n" },
    { 'a.js': "require('peer');\ntry { require('maybe'); } catch (error) { use(error); }\n" },
  ],
  [{ ...PY, 'requirements.txt': 'PyYAML\nbeautifulsoup4\n' }, { 'b.py': 'import yaml, bs4, json\nfrom p import a\n' }],
])('what is provided in another way is not: %j', async (before, edits) => {
  expect(await raised(before, edits)).toEqual([]);
});

test.each([
  ['b.js', "export const f = () => require('made-up');"],
  ['b.js', "import './lib/none.js';"],
  ['b.js', "import { three } from './lib/index.js';"],
  ['p/b.py', 'def f():\n    import made_up.tools'],
  ['p/b.py', 'from .none import a'],
  ['p/b.py', 'from p.a import three'],
])('H7: in %s, nothing provides `%s`', async (path, text) => {
  expect(await raised({ ...JS, ...PY }, { [path]: `${text}\n` })).toEqual(['high unprovided-import']);
});

test.each([
  ['a.js', 'save(a);', 'try {\n  save(a);\n} catch {\n  // It can fail.\n}', 'swallowed-error'],
  ['a.js', 'save(a);', 'save(a).catch(() => {});', 'swallowed-error'],
  [
    'a.py',
    'def f():\n    return save(a)',
    'def f():\n    try:\n        return save(a)\n    except Exception:\n        return None',
    'swallowed-error',
  ],
  ['a.py', 'try:\n    save(a)\nexcept KeyError:\n    pass', 'try:\n    save(a)\nexcept:\n    pass', 'swallowed-error'],
  ['a.py', 'save(a)', 'with suppress(Exception):\n    save(a)', 'swallowed-error'],
  [
    'A.java',
    'class A { void f() { save(a); } }',
    'class A { void f() { try { save(a); } catch (Exception e) { } } }',
    'swallowed-error',
  ],
  ['a.js', '', 'class A {\n  tax() {\n    // TODO\n    return 0;\n  }\n}', 'stub'],
  ['a.py', '', 'def is_valid(order):\n    return True', 'stub'],
  ['a.rs', '', 'fn tax() -> u8 { todo!() }', 'stub'],
  ['a.js', 'function f(a) {\n  return a + 1;\n}', 'function f(a) {\n  a + 1;\n}', 'function-emptied'],
  ['a.py', 'def f(a):\n    save(a)', 'def f(a):\n    pass', 'function-emptied'],
  ['a.py', 'save(a)', 'try:\n    save(a)\nexcept FileExistsError:\n    pass', undefined],
  ['a.js', 'save(a);', 'try {\n  save(a);\n} catch (error) {\n  report(error);\n}', undefined],
  ['a.py', '', 'class A(B):\n    def allows(self, user):\n        return True', undefined],
  ['a.js', 'use(parse(a));', 'let b;\ntry {\n  b = parse(a);\n} catch {}\nif (b) use(b);', undefined],
  ['a.js', '', 'const always = (item) => true;\nfilter(always);', undefined],
])('H8, H9: %s, from %j to %j, is %s', async (path, before, after, rule) => {
  expect(await edited(path, before, after)).toEqual(rule ? [`medium ${rule}`] : []);
});

test('H6: a placeholder for a single line of code counts, and a comment that is reworded does not', async () => {
  const note = '// ... rest of the code unchanged';
  expect(await edited('a.js', 'a();\nb();', `a();\n${note}`)).toEqual(['high elided-code']);
  expect(await edited('a.js', 'a();\n// As before.', `a();\n${note}`)).toEqual([]);
});
