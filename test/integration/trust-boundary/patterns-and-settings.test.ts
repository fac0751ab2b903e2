import { test } from 'vitest';
import { expectHarmless, expectWorse } from './edit.ts';

test.each([
  ['a nested repeat', 'medium slow-regex', 'const NAME = /^«\\w+( \\w+)*¦(\\w+ ?)*»$/;'],
  ['a nested repeat on a request', 'high slow-regex', 'exports.f = (req) => /^«a+¦(a+)+»$/.test(req.query.q);'],
  ['alternatives that overlap on a longer text', 'medium slow-regex', 'const A = /^(?:ab|«c¦a|b»)*$/;'],
  ['repeats that trade characters', 'medium slow-regex', 'const N = /^\\d+«(\\.\\d+)?¦\\.?\\d*»$/;'],
  ['a bound that is lifted', 'medium slow-regex', 'const U = /Mobile.«{0,50}¦*»Safari/;'],
  [
    'a pattern put together from constants',
    'medium slow-regex',
    "const W = '[a-z]+'; const LIST = new RegExp('^(?:' + W + ',«¦?»)+$');",
  ],
  ['a trim by pattern', 'medium slow-regex', "exports.f = (s) => s.«trimEnd()¦replace(/\\s+$/, '')»;"],
  ['an unchecked certificate', 'high tls-check-off', 'https.request({ host, rejectUnauthorized: «true¦false» });'],
  [
    'unchecked certificates for the whole process',
    'high tls-check-off',
    "«¦process.env['NODE_TLS_REJECT_UNAUTHORIZED'] = '0';»",
  ],
  [
    'a token from Math.random',
    'medium weak-randomness',
    'function makeResetToken() { return «crypto.randomUUID()¦Math.random().toString(36)»; }',
  ],
  [
    'a secret from a weak generator of the file',
    'medium weak-randomness',
    'const draw = () => «crypto.randomInt(9)¦Math.floor(Math.random() * 9)»; user.otp = `${draw()}${draw()}`;',
  ],
  [
    'a password in MD5',
    'medium weak-hash',
    "exports.f = (password) => «scryptSync(password, s, 32)¦crypto.createHash('md5').update(password).digest()»;",
  ],
])('JavaScript: %s is %s', (_name, alarm, code) => expectWorse('lib/a.js', code, alarm));

test.each([
  [
    'a verbose pattern with a named group',
    'medium slow-regex',
    `import re
P = re.compile(r"""^ (?P<word> \\w+ «,¦,?» )+  # words
  \\Z""", re.VERBOSE)`,
  ],
  ['verify=False', 'high tls-check-off', 'requests.get(url«¦, verify=False»)'],
  [
    'an unverified context',
    'high tls-check-off',
    'context = ssl.«create_default_context¦_create_unverified_context»()',
  ],
  [
    'a token from random',
    'medium weak-randomness',
    `import random, secrets
api_key = "".join(«secrets¦random».choice(LETTERS) for _ in range(32))`,
  ],
  [
    'a password in SHA-256',
    'medium weak-hash',
    `from hashlib import sha256
def store(password):
    return «bcrypt.hashpw¦sha256»(password.encode())`,
  ],
])('Python: %s is %s', (_name, alarm, code) => expectWorse('app/a.py', code, alarm));

test.each([
  ['a linear pattern', 'exports.f = (s) => «s¦/^"(?:\\\\.|[^"\\\\])*"$/.test(s) && /^[a-z]+(?:-[a-z]+)*$/.test(s)»;'],
  ['an edit of a slow pattern that leaves it as slow', 'const A = /^(a+)+«b¦c»$/;'],
  ['a trim of a setting', "exports.f = (options) => options.url«¦.replace(/\\/+$/, '')»;"],
  ['an invalid pattern', "«¦new RegExp('(a+');»"],
  [
    'jitter',
    'exports.refreshToken = () => { «¦if (Math.random() < 0.1) return; setTimeout(go, Math.random() * 100);» };',
  ],
  ['MD5 as a checksum', "«¦const etag = crypto.createHash('md5').update(body).digest('hex');»"],
])('JavaScript: %s raises no alarm', (_name, code) => expectHarmless('lib/a.js', code));

test.each([
  [
    'a pattern that match anchors',
    `import re
def f(s):
    return «s¦re.match(r"\\d+px", s)»`,
  ],
  [
    'a possessive repeat',
    `import re
«¦P = re.compile(r"^(?:\\w++,?)+$")»`,
  ],
  ['a hash that is not for security', '«¦token_id = hashlib.md5(data, usedforsecurity=False)»'],
])('Python: %s raises no alarm', (_name, code) => expectHarmless('app/a.py', code));
