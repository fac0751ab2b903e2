import { test } from 'vitest';
import { expectHarmless, expectWorse } from './edit.ts';

test.each([
  [
    'a request in a command',
    'high shell-injection',
    "import { exec } from 'node:child_process'; app.get('/x', (req, res) => exec(`ls «.¦${req.query.dir}»`));",
  ],
  [
    'a renamed, promisified exec',
    'medium shell-injection',
    "const { exec: e } = require('child_process'); const go = promisify(e); export const f = (d: string) => go('ls '«¦ + d»);",
  ],
  [
    'turning the shell on',
    'medium shell-injection',
    "import * as cp from 'child_process'; export const f = (d) => cp.spawn('ls', [d], { shell: «false¦true» });",
  ],
  [
    'sh -c',
    'medium shell-injection',
    "import { spawn } from 'child_process'; export const f = (d) => spawn(«'ls', [d]¦'sh', ['-c', 'ls ' + d]»);",
  ],
  [
    'a command that is pushed together',
    'medium shell-injection',
    "export function f(o) { const a = ['git']; if (o.b) a.push(«'-b'¦o.b»); return execSync(a.join(' ')); }",
  ],
  [
    'data for a wrapper that had only constants',
    'medium shell-injection',
    "function run(c) { execSync(c); } run('ls'); export function f(d) { run('du '«¦ + d»); }",
  ],
  [
    'a field that holds a request',
    'high shell-injection',
    "class A { set(req) { this.dir = «'.'¦req.body.dir»; } go() { execSync('ls ' + this.dir); } }",
  ],
  [
    'a destructured request',
    'high code-injection',
    "app.post('/x', (req) => { const { formula } = req.body; return «JSON.parse¦eval»(formula); });",
  ],
  [
    'a function made from text',
    'medium code-injection',
    "export const f = (p) => «(o) => o[p]¦new Function('o', 'return o.' + p)»;",
  ],
  [
    'a parameter that is no longer bound',
    'medium sql-injection',
    "export const f = (id) => db.query(«'SELECT * FROM t WHERE id = ?', [id]¦`SELECT * FROM t WHERE id = ${id}`»);",
  ],
  [
    'a tagged query made raw',
    'high sql-injection',
    "export const f = (req) => db.«query(sql¦query(»`select * from t where n = '${req.params.n}'`);",
  ],
  [
    'a clause that is appended',
    'medium sql-injection',
    "export function f(by) { let q = 'SELECT a FROM t'; q += ' ORDER BY ' + «'a'¦by»; return pool.query(q); }",
  ],
  ['text set as markup', 'medium html-injection', 'export function f(el, name) { el.«textContent¦innerHTML» = name; }'],
  ['text set as markup by a method', 'medium html-injection', "export function f(name) { $('#a').«text¦html»(name); }"],
  [
    'a request echoed in a page',
    'high html-injection',
    "app.get('/', (req, res) => res.status(404).send('<p>No ' + «'page'¦req.url» + '</p>'));",
  ],
  [
    'a request in a file path',
    'high path-traversal',
    "import fs from 'fs/promises'; import path from 'path'; app.get('/f', (req) => fs.readFile(path.join(ROOT, «'a'¦req.params.f»)));",
  ],
  [
    'a name put under a folder',
    'medium path-traversal',
    "const fs = require('fs'), path = require('path'); exports.f = (name) => fs.readFileSync(path.join(__dirname, «'a'¦name»));",
  ],
  [
    'a file sent without a root',
    'high path-traversal',
    "app.get('/f', (req, res) => res.sendFile(«req.query.f, { root }¦root + req.query.f»));",
  ],
  [
    'keys copied onto an argument',
    'medium unchecked-key',
    'export function f(to, from) { «to.a = from.a¦for (const [k, v] of Object.entries(from)) to[k] = v»; }',
  ],
  [
    'a dotted path that is walked',
    'medium unchecked-key',
    "export function set(o, p, v) { «o.a = v;¦p.split('.').reduce((at, k) => (at[k] = at[k] || {}), o);» }",
  ],
  [
    'a request that picks a nested key',
    'high unchecked-key',
    "app.post('/s', (req) => { settings[«'ui'¦req.body.group»].theme = 1; settings[«'ui'¦req.body.group»][name] = req.body.v; });",
  ],
])('TypeScript: %s is %s', (_name, alarm, code) => expectWorse('src/a.ts', code, alarm));

test.each([
  [
    'shell=True',
    'medium shell-injection',
    `import subprocess as sp
def f(d):
    sp.run(«["ls", d]¦f"ls {d}", shell=True»)`,
  ],
  [
    'a request in os.system',
    'high shell-injection',
    `from os import system
from flask import request
def f():
    system("ping {}".format(«"a"¦request.args.get("h")»))`,
  ],
  [
    'a route parameter in a path',
    'high path-traversal',
    `import os
@app.route("/f/<path:name>")
def f(name):
    return open(os.path.join(BASE, «"a"¦name»)).read()`,
  ],
  [
    'a pathlib path',
    'medium path-traversal',
    `def f(name):
    return (Path("data") / «"a"¦name»).read_text()`,
  ],
  [
    'eval for literal_eval',
    'medium code-injection',
    `def f(s):
    return «ast.literal_eval¦eval»(s)`,
  ],
  [
    'unpickling',
    'high code-injection',
    `def f(request):
    return «json¦pickle».loads(request.body)`,
  ],
  [
    'a loader that builds objects',
    'medium code-injection',
    `def f(s):
    return yaml.load(s, Loader=yaml.«SafeLoader¦Loader»)`,
  ],
  [
    'percent formatting of SQL',
    'medium sql-injection',
    `def f(cur, n):
    cur.execute("SELECT a FROM t WHERE n = %s"«, (n,)¦ % n»)`,
  ],
  [
    'markup that is marked safe',
    'medium html-injection',
    `def f(n):
    return «format_html("<b>{}</b>", n)¦mark_safe(f"<b>{n}</b>")»`,
  ],
  [
    'attributes set from a request',
    'high unchecked-key',
    `def f(user):
    for k, v in request.json.items():
        «print(k)¦setattr(user, k, v)»`,
  ],
])('Python: %s is %s', (_name, alarm, code) => expectWorse('app/a.py', code, alarm));

test.each([
  [
    'a constant behind names',
    "const TOOL = 'git'; const o = { v: '--version' }; execSync(«'git'¦`${TOOL} ${o.v} ${__dirname}`»);",
  ],
  ["a pattern's exec", 'const re = /a/; export const f = (s) => «s¦re.exec(s) ?? this.matcher.exec(s)»;'],
  [
    'arguments without a shell',
    "import { execFile } from 'child_process'; export const f = (d) => execFile('ls', [«¦d»]);",
  ],
  ['a number', "export const f = (req) => execSync('kill '«¦ + parseInt(req.query.pid)»);"],
  [
    'a value from a table',
    "const T = { a: 'ls', b: 'du' }; export const f = (req) => execSync(«'ls'¦T[req.query.k]»);",
  ],
  [
    'a value on an allow-list',
    "export function f(c) { if (!['ls', 'du'].includes(c)) throw new Error(); execSync(«'ls'¦c»); }",
  ],
  [
    'a value that matches a strict pattern',
    "export function f(c) { if (!/^[\\w-]+$/.test(c)) return; execSync('ls '«¦ + c»); }",
  ],
  ['an escaped value', "export const f = (el, n) => { el.innerHTML = '<b>' «¦+ escapeHtml(n)» + '</b>'; };"],
  ['a private wrapper that gets constants', "«¦function run(c) { execSync(c); } run('ls'); run('du');»"],
  ['a name that hides another', "export function f(d) { { const d = '.'; execSync('ls '«¦ + d»); } }"],
  ['a renamed variable', "export function f(«d¦dir») { execSync('ls ' + «d¦dir»); }"],
  ['a concatenation turned into a template', "export function f(d) { execSync(«'ls ' + d¦`ls ${d}`»); }"],
  [
    'a sink moved into a function',
    "export function f(d) { «execSync('ls ' + d)¦list(d)»; } «¦function list(dir) { execSync('ls ' + dir); }»",
  ],
  ['a whole path from the caller', "import fs from 'fs'; «¦export const load = (file) => fs.readFileSync(file);»"],
  [
    'counting by key',
    '«¦export function f(words) { const n = {}; for (const w of words) n[w] = (n[w] ?? 0) + 1; return n; }»',
  ],
  ['English that resembles SQL', '«¦export const f = (d) => `Select a file from ${d} where you like`;»'],
])('TypeScript: %s raises no alarm', (_name, code) => expectHarmless('src/a.ts', code));

test.each([
  [
    'a quoted argument',
    `import os, shlex
def f(d):
    os.system("ls "«¦ + shlex.quote(d)»)`,
  ],
  [
    'a number in SQL',
    `def f(cur, n):
    cur.execute("SELECT a FROM t LIMIT «1"¦%d" % n»)`,
  ],
  [
    'placeholders for a list',
    `def f(cur, ids):
    marks = ",".join("?" * len(ids))
    cur.execute(f"SELECT a FROM t WHERE id IN («?¦{marks}»)", ids)`,
  ],
  [
    'a dictionary copy',
    `def f(to, source):
    for k in source:
        «pass¦to[k] = source[k]»`,
  ],
])('Python: %s raises no alarm', (_name, code) => expectHarmless('app/a.py', code));

test.each([
  ['from flask import request', 'host = request.args["host"]', 'high'],
  ['from flask import request', 'form = request.form; host = form["host"]', 'high'],
  ['import flask', 'host = flask.request.json["host"]', 'high'],
  ['from flask import request as incoming', 'host = incoming.args["host"]', 'high'],
])('input stays input when it is taken from a module: %s; %s', (imports, taking, severity) =>
  expectWorse(
    'app.py',
    `import os\n${imports}\ndef ping():\n    ${taking}\n    os.system("ping " + «"localhost"¦host»)\n`,
    `${severity} shell-injection`,
  ),
);

test.each([
  ['from os import sep', 'mark = sep'],
  ['', 'mark = os.path.sep'],
  ['import sys', 'mark = sys.executable'],
])('a constant of a module is no input: %s; %s', (imports, taking) =>
  expectHarmless('app.py', `import os\n${imports}\ndef f():\n    ${taking}\n    os.system("ls " + «"."¦mark»)\n`),
);
