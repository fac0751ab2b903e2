import { test } from 'vitest';
import { expectHarmless, expectWorse } from './edit.ts';

test.each([
  [
    'a pattern check before a command',
    'medium shell-injection',
    "exports.f = (h) => { «if (/[;&|`$]/.test(h)) throw new Error('bad');¦» exec('ping ' + h); };",
  ],
  [
    'the throw of a check',
    'medium shell-injection',
    "exports.f = (h) => { if (!/^[a-z.]+$/.test(h)) «throw new Error('bad')¦console.warn('bad')»; exec('ping ' + h); };",
  ],
  [
    'a type check',
    'medium shell-injection',
    "exports.f = (pid) => { «if (typeof pid !== 'number') return;¦» exec('kill ' + pid); };",
  ],
  [
    'a check in the caller of a wrapper',
    'medium shell-injection',
    "function run(c) { exec('ls ' + c); } exports.f = (d) => { «assertSafe(d);¦» run(d); };",
  ],
  [
    'the quoting of each argument',
    'medium shell-injection',
    "const q = require('./q'); exports.f = (a) => exec('ls ' + a«.map(q.shellEscape)¦».join(' '));",
  ],
  [
    'the encoding of a value in code',
    'medium code-injection',
    "exports.f = (n) => eval('({ n: ' + «JSON.stringify(n)¦'\"' + n + '\"'» + ' })');",
  ],
  ['an escape in SQL', 'medium sql-injection', "exports.f = (n) => 'SELECT a FROM t WHERE n = ' + «conn.escape(n)¦n»;"],
  [
    'an escape in markup',
    'medium html-injection',
    "exports.f = (files) => files.map((f) => `<li>${«he.encode(f)¦f»}</li>`).join('');",
  ],
  [
    'an escape whose sink is elsewhere',
    'medium escape-removed',
    'exports.f = (m) => view.render({ title: «escapeHtml(m.title)¦m.title» });',
  ],
  [
    'a sanitizing step',
    'medium escape-removed',
    `exports.f = function (t) {
  «t = sanitize(t);¦»
  this.show(t);
};`,
  ],
  [
    'one character of an escaper',
    'medium escape-removed',
    "exports.escape = (s) => s.replace(/&/g, '&amp;').replace(/</g, '&lt;')«.replace(/\"/g, '&quot;')¦»;",
  ],
  ['the g flag of an escaper', 'medium escape-removed', "exports.clean = (s) => s.replace(/</«g¦», '&lt;');"],
  [
    'a scheme from a pattern',
    'medium escape-removed',
    'const BAD = /^(«javascript|vbscript|data¦javascript|vbscript»):/; exports.ok = (url) => !BAD.test(url);',
  ],
  [
    'a containment check',
    'high path-traversal',
    `const fs = require('fs'), path = require('path');
http.createServer((req, res) => {
  const file = path.join(root, decodeURIComponent(url.parse(req.url).pathname));
  «if (path.relative(root, file).startsWith('..')) return res.end();¦»
  fs.createReadStream(file).pipe(res);
});`,
  ],
  [
    'the removal of dots',
    'high path-traversal',
    "const fs = require('fs'); exports.f = (req) => fs.readFile(root + req.url«.replace(/\\.\\./g, '')¦»);",
  ],
  [
    'basename',
    'medium path-traversal',
    "const fs = require('fs'), path = require('path'); exports.f = (e) => fs.writeFileSync(path.join(OUT, «path.basename(e.name)¦e.name»));",
  ],
  [
    'a check before a hand-over',
    'medium path-traversal',
    "exports.f = (name) => { «if (name.includes('..')) throw new Error('bad');¦» return store.load(name); };",
  ],
  [
    'a check of each segment',
    'medium unchecked-key',
    `exports.set = (o, p, v) => {
  const ks = p.split('.');
  «if (ks.some((k) => BAD.has(k))) return;¦»
  while (ks.length > 1) o = o[ks.shift()];
  o[ks[0]] = v;
};
const BAD = new Set(['__proto__', 'constructor']);`,
  ],
  [
    'a filter of keys',
    'medium unchecked-key',
    "exports.f = (a, b) => Object.keys(b)«.filter((k) => k !== '__proto__')¦».forEach((k) => { a[k] = b[k]; });",
  ],
  [
    'an object without a prototype',
    'medium unchecked-key',
    "exports.f = (s) => { const out = «Object.create(null)¦{}»; for (const k of s.split('&')) out[k] = 1; return out; };",
  ],
  [
    'a length limit before a slow pattern',
    'medium slow-regex',
    'exports.f = (s) => { «if (s.length > 1000) return;¦» return /^\\d*\\.?\\d*x$/.test(s); };',
  ],
  [
    "a route's middleware",
    'high authorization-removed',
    "app.get('/a', requireAuth, a); app.delete('/b', «requireAuth, ¦»(req) => db.remove(req.params.id));",
  ],
  [
    'a role check',
    'high authorization-removed',
    "exports.f = (req, res) => { «if (req.user.role !== 'admin') return res.sendStatus(403);¦» wipe(); };",
  ],
  [
    'one of two conditions',
    'high authorization-removed',
    "exports.f = (user, doc) => { if (!doc «|| !user.isAdmin¦») throw new Error('no'); doc.remove(); };",
  ],
  [
    'an ownership check',
    'high authorization-removed',
    "exports.f = (req, doc) => { «if (doc.ownerId !== req.user.id) throw new Error('no');¦» doc.remove(); };",
  ],
  [
    'a check while the function is renamed',
    'high authorization-removed',
    `async function «drop¦dropAll»(user) {
  «await checkPermission(user, 'drop');¦»
  await db.drop();
}`,
  ],
])('JavaScript: losing %s is %s', (_name, alarm, code) => expectWorse('lib/a.js', code, alarm));

test.each([
  [
    'shlex.quote',
    'medium shell-injection',
    `import os, shlex
def f(d):
    os.system("ls " + «shlex.quote(d)¦d»)`,
  ],
  [
    'html.escape',
    'medium html-injection',
    `import html
def f(n):
    return "<b>%s</b>" % «html.escape(n)¦n»`,
  ],
  [
    'a containment check',
    'medium path-traversal',
    `import os
def f(base, name):
    p = os.path.realpath(os.path.join(base, name))
    «if not p.startswith(base):
        raise ValueError(name)¦»
    return open(p)`,
  ],
  [
    'an allow-list',
    'medium sql-injection',
    `COLUMNS = {"a", "b"}
def f(cur, by):
    «assert by in COLUMNS¦»
    cur.execute(f"SELECT a FROM t ORDER BY {by}")`,
  ],
  [
    'a check for private names',
    'medium unchecked-key',
    `def f(o, data):
    for k, v in data.items():
        «if k.startswith("_"):
            continue¦»
        setattr(o, k, v)`,
  ],
  [
    'a decorator',
    'high authorization-removed',
    `@app.route("/wipe")
«@login_required
¦»def wipe():
    db.drop()`,
  ],
  [
    'a permission check',
    'high authorization-removed',
    `def wipe(request):
    «if not request.user.has_perm("wipe"):
        raise PermissionDenied¦»
    db.drop()`,
  ],
])('Python: losing %s is %s', (_name, alarm, code) => expectWorse('app/a.py', code, alarm));

test.each([
  [
    'a check that goes with the shell',
    "exports.f = (h) => { «if (!/^\\w+$/.test(h)) throw new Error(); exec('ping ' + h)¦execFile('ping', [h])»; };",
  ],
  [
    'an escape that goes with the markup',
    'exports.f = (el, n) => { «el.innerHTML = escapeHtml(n)¦el.textContent = n»; };',
  ],
  ['one escaper for another', "exports.f = (n) => '<b>' + «escapeHtml(n)¦_.escape(n)» + '</b>';"],
  [
    'a check moved into a predicate',
    `exports.f = (a, b) => { for (const k in b) { if («k === '__proto__'¦bad(k)») continue; a[k] = b[k]; } };
«¦function bad(key) { return key === '__proto__'; }»`,
  ],
  [
    'Object.keys for hasOwnProperty',
    'exports.f = (a, b) => { for (const k «in b) if (b.hasOwnProperty(k))¦of Object.keys(b))» a[k] = b[k]; };',
  ],
  ['a renamed authorization check', "app.get('/a', «requireAuth¦ensureLoggedIn», a);"],
  ['a route removed with its check', "app.get('/a', a); «app.get('/b', requireAuth, b);¦»"],
  [
    'a check of something else',
    "const fs = require('fs'); exports.f = (file) => { «if (!/\\.json$/.test(file)) return;¦» fs.readFileSync(file); };",
  ],
])('JavaScript: %s raises no alarm', (_name, code) => expectHarmless('lib/a.js', code));
