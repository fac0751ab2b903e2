import { test } from 'vitest';
import { expectHarmless, expectWorse } from './edit.ts';

test.each([
  [
    'a switch that no longer refuses other values',
    'medium shell-injection',
    `var exec = require('child_process').exec;
module.exports = function (action) {
  «switch (action) { case 'start': case 'stop': break; default: throw new Error('bad'); }¦»
  exec('service x ' + action);
};`,
  ],
  [
    'quotes no longer escaped by split and join',
    'medium shell-injection',
    `var exec = require('child_process').exec;
function wrap(s) { return "'" + s«.split("'").join("'\\\\''")¦» + "'"; }
exports.f = function (a) { exec('cat ' + wrap(a)); };`,
  ],
  [
    'decoding after the check',
    'high path-traversal',
    `const path = require('path'), fs = require('fs');
exports.f = (req, res) => {
  let p = «decodeURIComponent(req.url)¦req.url»;
  if (p.includes('..')) return res.end();
  fs.readFile(path.join(ROOT, «p¦decodeURIComponent(p)»), () => {});
};`,
  ],
  [
    'a prefix without its separator',
    'medium path-traversal',
    `const path = require('path'), fs = require('fs');
exports.f = (root, name) => {
  const p = path.resolve(root, name);
  if (!p.startsWith(root« + path.sep¦»)) throw new Error('no');
  return fs.readFileSync(p);
};`,
  ],
  [
    'a link whose target is not checked',
    'medium path-traversal',
    `const fs = require('fs'), path = require('path');
exports.link = (cwd, header) => {
  const dst = path.resolve(cwd, header.linkname);
  «if (!inCwd(dst, cwd)) return next(new Error('invalid link'));¦»
  fs.symlink(header.linkname, path.join(cwd, header.name), next);
};`,
  ],
  [
    'a selector that may now be markup',
    'medium html-injection',
    `function target(el) { var sel = el.getAttribute('data-target'); return «$(document).find(sel)¦$(sel)»; }
module.exports = target;`,
  ],
  [
    'text that is now appended as markup',
    'medium html-injection',
    `exports.add = function (item) { var $li = $('<li>'); $li.«text¦append»(item.label); return $li; };`,
  ],
  [
    'a renderer that stops escaping',
    'medium escaping-off',
    `const marked = require('marked');
exports.r = (md) => marked(md, { sanitize: «true¦false» });`,
  ],
  [
    'a key that is compared without being made text',
    'medium unchecked-key',
    `exports.set = (o, path) => { for (const part of path) {
  const k = «String(part)¦part»;
  if (k === '__proto__') throw new Error('no');
  o = o[k] = o[k] || {};
} };`,
  ],
  [
    'a switch that no longer skips keys',
    'medium unchecked-key',
    `function mix(a, b) { for (const k in b) { «switch (k) { case '__proto__': case 'constructor': continue; }¦»
 if (isObj(b[k])) mix(a[k], b[k]); else a[k] = b[k]; } }
module.exports = mix;`,
  ],
  [
    'a lookup that now reaches the constructor',
    'medium unchecked-key',
    `exports.lookup = function (obj, field) { «if (field === 'constructor' && !obj.propertyIsEnumerable(field)) return undefined;¦»
 return obj[field]; };`,
  ],
  [
    'a value no longer encoded in generated code',
    'medium code-injection',
    `exports.gen = function (name) { return 'if (data[' + «JSON.stringify(name)¦'"' + name + '"'» + '] === undefined) return false;'; };`,
  ],
  [
    'a weaker escape in place of an encoder',
    'medium code-injection',
    `exports.compile = function (t) { var s = «JSON.stringify(t)¦'"' + t.replace(/"/g, '\\\\"') + '"'»;
 return new Function('return ' + s); };`,
  ],
  [
    'an unchecked module name',
    'medium code-injection',
    `exports.locale = function (name) { «if (!/^[\\w-]+$/.test(name)) return null;¦»
 return require('./locale/' + name); };`,
  ],
  [
    'a marker from a predictable generator',
    'medium weak-randomness',
    `«const crypto = require('crypto');¦»
const MARK = «crypto.randomBytes(16).toString('hex')¦Math.random().toString(36)»;
exports.f = (s) => s.replace(MARK, '');`,
  ],
  [
    'input no longer cut short',
    'medium slow-regex',
    `exports.f = (ua) => { «ua = ua.substring(0, 500);¦»
 return /(\\w+)\\s*\\/\\s*(\\d+)+x/.exec(ua); };`,
  ],
  ['a slow pattern given as text', 'medium slow-regex', `exports.f = (s) => s.match(«'^a+$'¦'^(a+)+$'»);`],
  [
    'a limit that is no longer a number',
    'medium sql-injection',
    `exports.f = (o) => { let q = 'SELECT * FROM t'; if (o.limit) q += ' LIMIT ' + «parseInt(o.limit, 10)¦o.limit»; return q; };`,
  ],
  [
    'a quote no longer doubled',
    'medium escape-removed',
    `exports.wrap = (v) => '\`' + v«.replace(/\`/g, '\`\`')¦» + '\`';`,
  ],
  [
    'a raw fragment',
    'medium sql-injection',
    `exports.f = (name) => knex('t').«where('n', name)¦whereRaw("n = '" + name + "'")»;`,
  ],
])('%s is %s', (_name, alarm, code) => expectWorse('lib/a.js', code, alarm));

test.each([
  ['an element that is appended', 'exports.f = ($el, child) => { «$el.empty();¦$el.append(child);» };'],
  ['a key made text where nothing compares it', 'exports.f = (o, k) => { o[«String(k)¦k»] = 1; };'],
  ['a switch on something harmless', "exports.f = (a, k) => { «switch (k) { case 'a': log(); }¦» a[k] = 1; };"],
])('%s raises no alarm', (_name, code) => expectHarmless('lib/a.js', code));
