import { describe, expect, test } from 'vitest';
import { stepsOf } from '../../../src/record/finding.ts';
import { review, versions } from './edit.ts';

async function findingsOf(path, code) {
  const [before, after] = code.includes('«') ? versions(code) : ['', code];
  return (await review({ before: { [path]: before }, after: { [path]: after } })).findings;
}

const flowOf = (finding) => stepsOf({ ...finding, duplicates: [] }).map(({ start, step }) => `${start} ${step}`);

describe('a flow goes from the read of the input to the sink', () => {
  test.each([
    [
      'a call of a wrapper',
      'a.js',
      `function runIt(command) {
  exec(command);
}
app.get('/ping', (req, res) => {
  const host = req.query.host;
  const target = host.trim();
  const cmd = \`ping \${target}\`;
  runIt(cmd);
});`,
      [
        '5 `req.query.host` comes from the request',
        '6 It passes through `host.trim`',
        '7 It is built into a longer text',
        '8 It is passed to `runIt`',
        '2 It reaches exec',
      ],
    ],
    [
      'destructuring',
      'a.js',
      `app.get('/a', (req) => {
  const { a: name } = req.params;
  exec('cat ' + name);
});`,
      ['2 `a` in `req.params` comes from the request', '3 It reaches exec'],
    ],
    [
      'a destructured parameter',
      'a.js',
      `app.get('/a', ({ query }) => {
  const dir = query['dir'];
  exec('ls ' + dir);
});`,
      ["2 `query['dir']` comes from the request", '3 It reaches exec'],
    ],
    [
      'a parameter that is the input',
      'a.js',
      `app.get('/a', ({ query: { dir } }) => {
  exec('ls ' + dir);
});`,
      ['1 `dir` comes from the request', '2 It reaches exec'],
    ],
    [
      'aliases of the request and of its query',
      'a.js',
      `app.get('/a', (req) => {
  const r = req;
  const q = r.query;
  const dir = q.dir;
  exec('ls ' + dir);
});`,
      ['3 `r.query` comes from the request', '4 `q.dir` is read from it', '5 It reaches exec'],
    ],
    [
      'a callback',
      'a.js',
      `app.post('/a', (req) => {
  const files = req.body.files;
  files.forEach((file) => {
    exec('rm ' + file);
  });
});`,
      [
        '2 `req.body.files` comes from the request',
        '3 It is passed to the callback of `files.forEach`',
        '4 It reaches exec',
      ],
    ],
    [
      'a function of another file',
      'a.js',
      `import { commandFor } from './commands.js';
app.get('/a', (req) => {
  const dir = req.query.dir;
  const command = commandFor(dir);
  exec(command);
});`,
      ['3 `req.query.dir` comes from the request', '4 It is passed to `commandFor`', '5 It reaches exec'],
    ],
    [
      'a function that is handed the whole request',
      'a.js',
      `function dirOf(incoming) {
  return incoming.query.dir;
}
app.get('/a', (req) => {
  const dir = dirOf(req);
  exec('ls ' + dir);
});`,
      ['2 `incoming.query.dir` comes from the request', '5 It passes through `dirOf`', '6 It reaches exec'],
    ],
    [
      'a function that returns it, in TypeScript',
      'a.ts',
      `function listing(dir: string): string {
  return 'ls ' + dir;
}
app.get('/a', (req: Request) => {
  const dir = req.query.dir as string;
  exec(listing(dir));
});`,
      [
        '5 `req.query.dir` comes from the request',
        '6 It is passed to `listing`',
        '2 It is built into a longer text',
        '6 It reaches exec',
      ],
    ],
    [
      'two calls, in Python',
      'a.py',
      `import os
from flask import request
def _run(command):
    os.system(command)
def _list(folder):
    _run(command="ls " + folder)
def view():
    _list(request.args["dir"])`,
      [
        '8 `request.args["dir"]` comes from the request',
        '8 It is passed to `_list`',
        '6 It is built into a longer text',
        '6 It is passed to `_run`',
        '4 It reaches os.system',
      ],
    ],
    [
      'a read over several lines, in Python',
      'a.py',
      `import os
from flask import request
def view():
    folder = request.args.get(
        "dir",
    )
    os.system("ls " + folder)`,
      ['4 `request.args.get("dir")` comes from the request', '7 It reaches os.system'],
    ],
    [
      'a read with long arguments',
      'a.py',
      `import os
folder = input("Which of the folders below your home folder do you want to list? ")
os.system("ls " + folder)`,
      ['2 `input(…)` comes from the command line or standard input', '3 It reaches os.system'],
    ],
    ['one line, which needs no steps', 'a.js', "app.get('/a', (req) => {\n  exec('ls ' + req.query.dir);\n});", []],
  ])('through %s', async (_name, path, code, steps) => {
    expect((await findingsOf(path, code)).map(flowOf)).toEqual([steps]);
  });

  test('a long one keeps its source, its calls and the steps nearest the sink', async () => {
    const copies = Array.from({ length: 60 }, (_, at) => `  const v${at + 1} = v${at};`).join('\n');
    const code = `const run = (c) => exec(c);\napp.get('/a', (req) => {\n  const v0 = req.query.a;\n${copies}\n  run(v60);\n});`;
    expect((await findingsOf('a.js', code)).map(flowOf)).toEqual([
      [
        '3 `req.query.a` comes from the request',
        ...[55, 56, 57, 58, 59, 60, 61, 62, 63].map((line) => `${line} It is stored in a variable`),
        '64 It is passed to `run`',
        '1 It reaches exec',
      ],
    ]);
  });
});

test('the detail quotes the read as it is written', async () => {
  const code = 'import os\nfrom flask import request\nos.system("ls " + request.args.get("dir"))\n';
  expect((await findingsOf('a.py', code))[0].detail).toMatch(
    /^`request\.args\.get\("dir"\)` comes from the request and now reaches os\.system on line 3\./,
  );
});

describe('a finding stands on a changed line of its flow, and still cites the sink first', () => {
  const handler = (...lines) => `app.get('/a', (req) => {\n${lines.join('\n')}\n});`;

  test.each([
    ['the read', handler("const d = «'.'¦req.query.d»;", "const c = 'ls ' + d;", 'exec(c);'), [[2, 4]]],
    ['the nearer of two', handler("const d = «'.'¦req.query.d»;", "const c = '«ls¦du» ' + d;", 'exec(c);'), [[3, 4]]],
    ['the sink, if it is changed', handler("const d = «'.'¦req.query.d»;", "exec('«ls¦du» ' + d);"), [[3, 3]]],
    ['a later line of the sink', handler('spawn(req.query.d, {', '  shell: «false¦true»,', '});'), [[3, 2]]],
    [
      "not a line of the sink's callback",
      handler("const d = «'.'¦req.query.d»;", 'exec(d, () => {', '  log(«1¦2»);', '});'),
      [[2, 3]],
    ],
    ['a lost escape', handler('const d = «shellEscape(req.query.d)¦req.query.d»;', "exec('ls ' + d);"), [[2, 3]]],
    [
      'the sink, where a check is only deleted',
      handler('const d = req.query.d;', "«if (!/^\\w+$/.test(d)) return;\n¦»exec('ls ' + d);"),
      [[3, 3]],
    ],
    [
      'one line for two sinks, which stay two findings',
      handler("const d = «'.'¦req.query.d»;", "exec('ls ' + d);", "exec('du ' + d);"),
      [
        [2, 3],
        [2, 4],
      ],
    ],
  ])('%s', async (_name, code, places) => {
    expect((await findingsOf('a.js', code)).map(({ line, citations }) => [line, citations[0].start])).toEqual(places);
  });
});

test("a title names a route's handler plainly, and the identity keeps its fixed form", async () => {
  const code = "module.exports = (app) => {\n  app.get('/a.json', (req) => exec(req.query['dir']));\n};";
  expect(await findingsOf('a.js', code)).toMatchObject([
    {
      title: "`req.query['dir']` reaches a shell command in the handler of GET /a.json",
      identity: '`req.query.dir` reaches a shell command in `exports.GET /a.json`',
    },
  ]);
});

describe('a dismissal of one input covers no other', () => {
  const HELPER = 'function run(c) { exec(c); }\n';
  const route = (path, input = 'query.job') => `app.get(${path}, (req) =>\n  run(req.${input}));\n`;
  const identities = async (before, after, path = 'a.js') =>
    (await review({ before: { [path]: before }, after: { [path]: after } })).findings
      .filter(({ severity }) => severity === 'high')
      .map(({ identity }) => identity);

  test.each([
    ['another route', '', HELPER + route("'/admin'"), route("'/public'", 'body.cmd'), 1],
    ['another route with the same input', '', HELPER + route("'/admin'"), route("'/public'"), 1],
    ['another route with no name', '', HELPER + route('ADMIN'), route('PUBLIC'), 2],
    ['another route with no name, to an old helper', HELPER, HELPER + route('ADMIN'), route('PUBLIC'), 2],
  ])('%s is new', async (_, base, first, more, fresh) => {
    const [dismissed, now] = [await identities(base, first), await identities(base, first + more)];
    expect([dismissed.length, new Set(now).size]).toEqual([1, 2]);
    expect(now.filter((one) => !dismissed.includes(one))).toHaveLength(fresh);
  });

  test('in Python too, each route is a finding', async () => {
    const view = (name) => `@app.route("/${name}")\ndef ${name}():\n    run(request.args["x"])\n`;
    const code = `import os\nfrom flask import request\ndef run(c):\n    os.system(c)\n${view('a')}${view('b')}`;
    expect(new Set(await identities('', code, 'a.py')).size).toBe(2);
  });

  test('a second input to the same line opens the finding again', async () => {
    const code = (value) => `app.get('/a', (req) => {\n  const c = ${value};\n  exec(c);\n});`;
    const [[one], [two]] = await Promise.all(
      ['req.query.a', 'req.query.a || req.body.b'].map((value) => findingsOf('a.js', code(value))),
    );
    expect(two.identity).not.toBe(one.identity);
    expect(two.detail).toContain('The same holds for `req.body.b` in the handler of GET /a.');
  });

  test('old routes to a helper that turns unsafe are all named', async () => {
    const routes = route("'/admin'") + route("'/public'");
    const [finding, ...rest] = await findingsOf('a.js', `function run(c) { «log¦exec»(c); }\n${routes}`);
    expect([finding.detail, rest]).toEqual([expect.stringContaining('in the handler of GET /public'), []]);
  });
});

test.each([
  ["app.route({ method: 'GET', url: '/a', handler: async ({ params }) => exec((params as any).name) });", 'high'],
  ["app.get('/a', { schema, handler({ query }) { exec(query.name); } });", 'high'],
  ["server.route([{ path: '/a', handler: function ({ payload }) { exec(payload.name); } }]);", 'high'],
  ['yargs.command({ handler: ({ params }) => exec(params.name) });', 'medium'],
])('a handler among the options of a route reads the request: %s', async (code, severity) => {
  expect(await findingsOf('a.ts', code)).toMatchObject([{ severity }]);
});
