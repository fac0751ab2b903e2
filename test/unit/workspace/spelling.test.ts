import { expect, test } from 'vitest';
import { explainSpellings, speller } from '../../../src/workspace/spelling.ts';
import { sortTwins } from '../../../src/workspace/write/plan.ts';

const [COMPOSED, DECOMPOSED] = ['caf\u00e9', 'cafe\u0301'];

/** A disk that ignores case, and lists these files. */
const disk = (...paths) =>
  speller((folder) =>
    paths
      .filter((path) => folder === '' || path.normalize().startsWith(`${folder.normalize()}/`))
      .map((path) => path.split('/')[folder === '' ? 0 : folder.split('/').length]),
  );

test.each([
  ['a renamed file', ['Foo', 'b'], ['foo', 'b'], { renamed: ['Foo'] }],
  ['a renamed folder', ['Lib/a', 'Lib/d/b'], ['lib/a', 'lib/d/b'], { renamed: ['Lib/a', 'Lib/d/b'] }],
  ['two files in one place', ['A', 'a'], ['a'], { shadowed: ['A'] }],
  ['two folders in one place', ['Docs/a', 'docs/d/b'], ['Docs/a', 'Docs/d/b'], { aliases: ['Docs/d/b'] }],
  ['a rename in merged folders', ['Docs/a', 'docs/b'], ['Docs/a', 'Docs/B'], { renamed: ['docs/b'] }],
  ['an accent that the disk decomposes', [`${COMPOSED}/a`], [`${DECOMPOSED}/a`], {}],
])('freezing knows %s', (_, tree, listed, expected) => {
  const found = Object.entries(explainSpellings(tree, tree, disk(...listed))).filter(([, paths]) => paths.size > 0);
  expect(Object.fromEntries(found.map(([kind, paths]) => [kind, [...paths]]))).toEqual(expected);
});

const rename = (oldPath, path) => ({ oldPath, path, from: {}, to: {} });
const remove = (path) => ({ oldPath: path, path, from: {} });
const create = (path) => ({ oldPath: path, path, to: {} });

test.each([
  ['a rename', [rename('Foo', 'foo')], 'Foo', 'foo'],
  ['a rename that the user has made too', [rename('Foo', 'foo')], 'foo', 'Foo'],
  ['a rename in a folder of a third spelling', [rename('d/Foo', 'd/foo')], 'D/Foo', 'd/foo'],
  ['a file replaced by its twin', [create('Foo'), remove('foo')], 'foo', 'Foo'],
  ['the removal of both twins', [remove('A'), remove('a')], 'A', 'a'],
  ['a rename to another accent', [rename(DECOMPOSED, COMPOSED)], DECOMPOSED, COMPOSED],
])('in %s, the file on disk answers to one name only', (_, edits, listed, absent) => {
  expect(sortTwins(edits, disk(listed))).toEqual({ absent: new Set([absent]), clashes: [] });
});

test('two files that the disk cannot tell apart are a conflict', () => {
  const { clashes } = sortTwins(['README', 'Readme', COMPOSED, DECOMPOSED, 'other'].map(create), disk());
  expect(clashes).toEqual([
    { path: 'Readme', reason: 'this disk cannot tell it from README' },
    { path: DECOMPOSED, reason: `this disk cannot tell it from ${COMPOSED}` },
  ]);
});
