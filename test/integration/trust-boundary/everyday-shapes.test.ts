import { expect, test } from 'vitest';
import { expectHarmless, expectWorse, review } from './edit.ts';

const route = (body) => `app.get('/a', (req, res) => { ${body} });`;
const view = (...lines) =>
  `import os\nfrom pathlib import Path\nfrom flask import request\n@app.route("/a")\ndef view():\n${lines.map((line) => `    ${line}\n`).join('')}`;
const DIR = "«'.'¦req.query.dir»";
const HOST = '«"a"¦request.args["host"]»';

test.each([
  ['a case of a switch', route(`let d; switch (x) { case 1: d = ${DIR}; break; default: d = '.'; } exec(d);`)],
  ['a spread over defaults', route("const o = { dir: '.'«¦, ...req.body» }; exec(o.dir);")],
  ['Object.assign', route("const o = { dir: '.' }; Object.assign(o, «{}¦req.body»); exec(o.dir);")],
  ['a nested field', route(`const o = { a: {} }; o.a.dir = ${DIR}; exec(o.a.dir);`)],
  ['a check of the sender', route(`checkAuth(req); if (!isValidSession(req)) return; exec(${DIR});`)],
  ['encodeURI', route(`exec('curl ' + encodeURI(${DIR}));`)],
  ['a request that is taken apart', "app.get('/a', ({ query: { dir } }) => exec(«'ls'¦dir»));"],
  ['a decorated parameter', "class C { f(@Query('dir') dir: string) { exec(«'ls'¦dir»); } }"],
  ["an instance's method", `class C { run(c) { exec(c); } } const c = new C(); ${route(`c.run(${DIR});`)}`],
  ["an object's method", `const tools = { run(c) { exec(c); } }; ${route(`tools.run(${DIR});`)}`],
])('TypeScript: a request reaches a shell through %s', (_name, code) =>
  expectWorse('a.ts', code, 'high shell-injection'),
);

test('a condition of a query builder is SQL', () =>
  expectWorse('a.ts', route("users.where(«'name = :n', req.query¦`name = '${req.query.n}'`»);"), 'high sql-injection'));

test.each([
  ['a continued line', 'shell-injection', view(`c = "ping " \\`, `    + ${HOST} + " -c 1"`, 'os.system(c)')],
  ['a spread into format', 'shell-injection', view('os.system("ping {host}".format(«host="a"¦**request.args»))')],
  ['insert', 'shell-injection', view('c = ["ping"]', `c.insert(1, ${HOST})`, 'os.system(" ".join(c))')],
  ['update', 'shell-injection', view('o = {"h": "a"}', 'o.update(«{}¦request.args»)', 'os.system(o["h"])')],
  ['a comprehension', 'shell-injection', view(`o = {k: ${HOST} for k in "ab"}`, 'os.system(o["a"])')],
  ['enumerate', 'shell-injection', view(`for at, h in enumerate([${HOST}]): os.system(h)`)],
  ['a path object', 'path-traversal', view(`(Path("/up") / ${HOST}).unlink()`)],
  ['a keyword', 'path-traversal', view(`open(file=${HOST})`)],
  ['an upload', 'path-traversal', view('f = request.files["f"]', 'f.save("/up/" + «"a"¦f.filename»)')],
  ["a view's text", 'html-injection', view(`return "Hello " + ${HOST}`)],
])('Python: %s is %s', (_name, rule, code) => expectWorse('a.py', code, `high ${rule}`));

test.each([
  view('os.system(f"ping -c {«1¦request.args.get(\'n\', type=int)»}")'),
  'import os\n@app.route("/<int:n>")\ndef view(n):\n    os.system(f"ping -c {«1¦n»}")\n',
])('a number that the framework parses raises no alarm: %j', (code) => expectHarmless('a.py', code));

test.each([
  [
    'a listing',
    'export const f = async (dir) => { for (const name of await fs.readdir(dir)) fs.rm(path.join(dir, name)); };',
  ],
  ['a setting', "fs.mkdirSync(path.join('out', process.env.NAME));"],
  ['a number', 'export const f = (pid: number) => fs.readFileSync(`/proc/${pid}/stat`);'],
  ["a schema's literal", 'export const f = (v) => z.literal(`v${v}`);'],
])('%s is not even worth a note', async (_name, code) => {
  const after = { 'a.ts': `import fs from 'fs'; import path from 'path'; import { z } from 'zod';\n${code}` };
  expect((await review({ after })).summary).toEqual([]);
});

test('a request is followed into a parameter that claims to be a number', () =>
  expectWorse(
    'a.ts',
    `const f = (n: number) => readFileSync('/p/' + n); ${route(`f(${DIR});`)}`,
    'high path-traversal',
  ));

test("an ORM's literal is SQL", () =>
  expectWorse('a.ts', route(`sequelize.literal('a = ' + ${DIR});`), 'high sql-injection'));

test('a note on several lines is one finding', async () => {
  const { findings } = await review({ after: { 'a.test.js': 'const f = (c) => {\n  exec(c);\n  exec(c + 1);\n};' } });
  expect(findings).toMatchObject([{ severity: 'low', line: 2, detail: expect.stringContaining('The same on line 3') }]);
});

test('one variable that is put into the environment does not speak for the others', () =>
  expectHarmless(
    'a.py',
    'import os\ndef a(k, v):\n    os.environ[k] = «"1"¦v»\ndef b():\n    eval(os.environ.get("A"))\n',
  ));
