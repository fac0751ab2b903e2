import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { trustBoundaryLens } from '../../../src/lenses/trust-boundary/lens.ts';
import { survey } from '../../../src/lenses/trust-boundary/survey.ts';
import { parse } from '../../../src/ecosystems/syntax/parse.ts';
import { change } from '../../fixtures/change.ts';
import { ASSETS } from '../../fixtures/repository.ts';
import { alarms, review, versions } from './edit.ts';

const LIST = "exports.list = (dir) => exec('ls ' + dir);\n";
const lines = (length, line) => Array.from({ length }, (_, at) => line(at)).join('\n');

test('a finding stands at the sink, and cites the way there and the guard that was removed', async () => {
  const [before, after] = versions(`app.get('/log', (req) => {
  const { unit } = req.query;
«  if (!/^\\w+$/.test(unit)) return;
¦»  const command = 'journalctl -u ' + unit;
  exec(command);
});`);
  const { findings, inspected } = await review({ before: { 'a.js': before }, after: { 'a.js': after } });
  expect(inspected).toEqual(['a.js']);
  expect(findings).toMatchObject([{ severity: 'high', rule: 'shell-injection', path: 'a.js', line: 4 }]);
  expect(findings[0].title).toBe(
    '`unit` in `req.query` has lost a sanitizer on its way to a shell command in the handler of GET /log',
  );
  expect(findings[0].citations.map(({ side, start }) => `${side} ${start}`)).toEqual([
    'result 4',
    'result 2',
    'result 3',
    'base 3',
  ]);
  expect(findings[0].citations.map(({ step }) => step)).toEqual([
    'It reaches exec',
    '`unit` in `req.query` comes from the request',
    'It is built into a longer text',
    undefined,
  ]);
});

test('a new call of an old wrapper is shown at the call', async () => {
  const before = "function run(command) {\n  exec(command);\n}\nrun('ls');\n";
  const { findings } = await review({
    before: { 'a.js': before },
    after: { 'a.js': `${before}exports.f = (dir) => run('du ' + dir);\n` },
  });
  expect(findings).toMatchObject([{ rule: 'shell-injection', line: 5 }]);
});

test('a second sink beside an old one is new', async () => {
  const after = `${LIST}exports.size = (dir) => exec('ls ' + dir);\n`;
  const { findings } = await review({ before: { 'a.js': LIST }, after: { 'a.js': after } });
  expect(findings).toMatchObject([{ severity: 'medium', line: 2 }]);
});

test('code that is reformatted, or moved to another file, is not new', async () => {
  const faults = `${LIST}const A = /^(a+)+$/;\nconst tls = { rejectUnauthorized: false };\n`;
  const rest = lines(20, (at) => `work(${at});`);
  const reformatted = faults.replaceAll("'", '"').replaceAll(' => ', ' =>\n  // why\n  ');
  const report = await review({ before: { 'a.js': faults + rest }, after: { 'a.js': rest, 'b.js': reformatted } });
  expect(report).toMatchObject({ findings: [], inspected: ['a.js', 'b.js'] });
});

test('scripts are known by their first line, and other files are in neither list', async () => {
  const report = await review({
    after: {
      'bin/a': '#!/usr/bin/env node\nrequire("child_process").exec("ls " + process.argv[2]);\n',
      'bin/b': '#!/usr/bin/python3\nimport os, sys\nos.system("ls " + sys.argv[1])\n',
      'c.tsx': 'export const C = ({ bio }) => <p dangerouslySetInnerHTML={{ __html: bio }} />;\n',
      'notes.md': LIST,
    },
  });
  expect(report.summary).toEqual(['medium shell-injection', 'medium shell-injection', 'medium html-injection']);
  expect(report).toMatchObject({ inspected: ['bin/a', 'bin/b', 'c.tsx'], gaps: [] });
});

test('in test code a finding is low', async () => {
  expect((await review({ after: { 'test/a.test.js': LIST } })).summary).toEqual(['low shell-injection']);
});

test('a file that cannot be read is a gap, and what can be read of it is still reported', async () => {
  const report = await review({
    after: { 'a.js': `${LIST}let = = ;\n`, 'b.py': Buffer.from([0, 1]), 'c.js': `/${'(a|b)+c'.repeat(500)}/;` },
  });
  expect(report.inspected).toEqual([]);
  expect(Object.fromEntries(report.gaps.map(({ path, reason }) => [path, reason]))).toEqual({
    'a.js': 'its syntax cannot be read at line 2',
    'b.py': 'it is not text',
    'c.js': 'the regular expression on line 1 is too long to analyse',
  });
  expect(report.summary).toEqual(['medium shell-injection']);
});

test('an old syntax error far from the change is no gap', async () => {
  const before = `let = = ;\n${lines(20, (at) => `work(${at});`)}\n`;
  expect(await alarms('a.js', before, before + LIST)).toEqual(['medium shell-injection']);
});

test('Stop ends the review', async () => {
  const subject = { ...(await change({ after: { 'a.js': LIST } })), signal: AbortSignal.abort(new Error('Stopped')) };
  await expect(trustBoundaryLens.review(subject)).rejects.toThrow('Stopped');
});

test.each([
  [
    'text that doubles',
    `exports.f = (v0) => {\n${lines(100, (at) => `const v${at + 1} = v${at} + v${at};`)}\nexec(v100) };`,
  ],
  ['a long chain', `exports.f = (v0) => {\n${lines(3000, (at) => `const v${at + 1} = v${at};`)}\nexec(v3000) };`],
  ['many appends', `exports.f = (v) => { let c = v;\n${lines(3000, () => "c += ' -v';")}\nexec(c) };`],
  [
    'functions that call each other',
    'const a = (x) => b(x) + x; const b = (x) => a(x); exports.f = (v) => exec(b(v));',
  ],
])('data is not lost in %s', async (_name, code) => {
  expect(await alarms('a.js', '', code)).toEqual(['medium shell-injection']);
});

test('any damaged source can be surveyed', async () => {
  const samples = {
    javascript: `import a, { b as c } from 'fs'; class K { x = 1; m({ p = 1 }, ...r) { for (const k in p) if (k !== '__proto__' && !/^a+$/.test(k)) this.o[k] = \`<b>\${r[0] ? c(k) : -k}</b>\`; return exec([k].map((z) => z.replace(/'/g, '')).join(' ')); } }`,
    python: `import os.path as p\n@app.get("/a")\ndef f(a, *b, c: int = 1):\n    with open(p.join(a, "%s" % c)) as h:\n        assert a not in ("..", f"{b}")\n        return [os.system("{}".format(x)) for x in h if re.match("a+", x)] or {"k": a[0]}\n`,
  };
  const cut = fc.tuple(fc.constantFrom('javascript', 'python'), fc.nat(260), fc.nat(12));
  await fc.assert(
    fc.asyncProperty(cut, async ([language, at, length]) => {
      const text = samples[language].slice(0, at) + samples[language].slice(at + length);
      const { root } = await parse(text, language, ASSETS);
      for (const { at: site } of survey(root).exposures) expect(site.end).toBeLessThanOrEqual(text.split('\n').length);
    }),
    { seed: 5, numRuns: 600 },
  );
});
