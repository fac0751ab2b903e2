import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { installer as node } from '../../../src/ecosystems/node/environment/installer.ts';
import { installer as python } from '../../../src/ecosystems/python/environment/installer.ts';
import { parseRawDiff } from '../../../src/git/raw-diff.ts';
import { joinFields, splitFields, unsharedFields } from '../../../src/git/run.ts';
import { matcher } from '../../../src/policy/patterns.ts';
import { literalScope } from '../../../src/record/brief.ts';
import { pathFromBytes } from '../../../src/record/path.ts';
import { ignoreRules } from '../../../src/workspace/pool/ignore-rules.ts';
import { narrow, widen } from '../../../src/workspace/text.ts';
import { decodeJournal, encodeJournal } from '../../../src/workspace/write/journal-format.ts';
import { always, damaged, unlessRefused } from '../../fixtures/damage.ts';

const bytesOf = (values, more) => fc.array(fc.constantFrom(...values), more).map((list) => Buffer.from(list));
/** Any bytes but NUL, with halves of UTF-8 characters among them. */
const name = bytesOf([...Buffer.from('ab/: \t\nR'), 0xc3, 0xa9, 0xff], { minLength: 1, maxLength: 4 });
const sorted = (names) => [...new Set(names.toSorted((a, b) => a.compare(b)).map(pathFromBytes))];

test("git's listings give back any names, and the ones that only one listing has", () =>
  always(fc.tuple(fc.array(name), fc.array(name)), 500, (lists) => {
    const [one, other] = lists.map(sorted);
    expect(splitFields(joinFields(one))).toEqual(one);
    expect(unsharedFields(joinFields(one), joinFields(other))).toEqual([
      one.filter((path) => !other.includes(path)),
      other.filter((path) => !one.includes(path)),
    ]);
  }));

test('a raw diff gives back its changes, whatever their names look like', () => {
  const path = name.map(pathFromBytes);
  return always(fc.array(fc.tuple(fc.constantFrom('A', 'D', 'M', 'R087'), path, path)), 300, (rows) => {
    const changes = rows.map(([status, oldPath, newPath]) => ({
      oldPath,
      path: status === 'R087' ? newPath : oldPath,
      before: status === 'A' ? undefined : { mode: '100644', oid: 'aa' },
      after: status === 'D' ? undefined : { mode: '120000', oid: 'bb' },
    }));
    const fields = changes.flatMap(({ before, after }, at) => {
      const [status, ...paths] = rows[at];
      const head = `:${before?.mode ?? '000000'} ${after?.mode ?? '000000'} aa bb ${status}`;
      return [head, ...paths.slice(0, status === 'R087' ? 2 : 1)];
    });
    expect(parseRawDiff(joinFields(fields))).toEqual(changes);
  });
});

test('a journal gives back its bytes, and one that is cut or damaged is refused or still adds up', async () => {
  const version = fc.option(fc.record({ kind: fc.constant('file'), mode: fc.nat(511), bytes: name }), {
    nil: undefined,
  });
  const step = fc.record({ path: name.map(pathFromBytes), before: version, after: version });
  const journalOf = (steps) => ({
    id: 'j',
    task: 't',
    steps,
    renames: [],
    respelled: [],
    shelves: steps.map(() => ''),
  });
  await always(fc.tuple(fc.array(step), fc.nat()), 200, ([steps, cut]) => {
    const bytes = Buffer.concat(encodeJournal(journalOf(steps)));
    expect(decodeJournal(bytes, 'j')).toEqual(journalOf(steps));
    expect(unlessRefused(() => decodeJournal(bytes.subarray(0, cut % bytes.length), 'j'))).toBeUndefined();
  });
  const [before, after] = ['old', 'new\n'].map((text) => ({ kind: 'file', mode: 420, bytes: Buffer.from(text) }));
  await always(
    damaged(Buffer.concat(encodeJournal(journalOf([{ path: 'a', before, after }]))).toString()),
    500,
    (text) => {
      const journal = unlessRefused(() => decodeJournal(Buffer.from(text), 'j'));
      if (journal)
        expect(Buffer.concat(encodeJournal(journal).slice(1))).toEqual(Buffer.from(text.replace(/^.*\n/, '')));
    },
  );
});

test('a text that is narrowed widens to the same bytes', () => {
  const parts = fc.tuple(fc.constantFrom('', 'fffe', 'feff', 'efbbbf'), bytesOf([0, 10, 13, 97, 0xd8, 0xdc, 0xff]));
  return always(parts, 1000, ([mark, rest]) => {
    const bytes = Buffer.concat([Buffer.from(mark, 'hex'), rest]);
    const text = narrow(Buffer.from(bytes));
    if (text) expect(widen(text)).toEqual(bytes);
  });
});

const wild = fc.string({ unit: fc.constantFrom(...'ab*?[]{},!#\\^$.(|+- '), minLength: 1, maxLength: 5 });

test("a path's own pattern matches it, and no other name", () =>
  always(fc.tuple(wild, wild), 2000, ([path, other]) => {
    const matches = matcher([literalScope(`d/${path}`)]);
    expect([matches(`d/${path}`), matches(`d/${other}`)]).toEqual([true, path === other]);
  }));

test("no line of a folder's .gitignore breaks freezing, or reaches outside the folder", () =>
  always(
    fc.tuple(
      wild,
      fc.array(wild).map((parts) => parts.join('/')),
    ),
    1000,
    async ([folder, line]) => {
      const isIgnored = ignoreRules('', async (at) => (at === `d${folder}` ? line : undefined), false);
      expect(await isIgnored(`d${folder}/a`, false)).toBeTypeOf('boolean');
      expect(await isIgnored('other/a', false)).toBe(false);
    },
  ));

test.each([
  [
    'pyproject.toml',
    `[project]\ndependencies = [\n  # it's pinned\n${'  "a[b]>=1",\n'.repeat(2)}${'  "c",\n'.repeat(40)}`,
    ']\n',
  ],
  ['setup.py', 'setup(install_requires=["a", "b"', '])\n'],
  ['package.json', '{ "dependencies": { "a": "1" }, "workspaces": ["a"]', '}'],
])('a damaged %s is read, and one that is cut short differs', (path, start, end) => {
  const { declared } = path === 'package.json' ? node : python;
  expect(declared(path, start)).not.toBe(declared(path, start + end));
  return always(damaged(start + end), 300, (text) => expect(declared(path, text)).toBeTypeOf('string'));
});
