import { expect, test } from 'vitest';
import { entriesOf } from '../../../src/audit/map/entries.ts';
import { importResolver } from '../../../src/ecosystems/syntax/import-resolver.ts';
import { outline } from '../../../src/audit/map/outline.ts';
import { languageOf } from '../../../src/ecosystems/syntax/language.ts';

const resolve = importResolver([
  ...'index.js web/src/a.ts web/src/lib/index.ts web/src/lib/db.ts web/src/json.ts'.split(' '),
  ...'py/shop/__init__.py py/shop/cart.py py/shop/tax/rates.py py/shop/tax/json.py'.split(' '),
  ...'cmd/main.go store/a.go store/b.go crate/src/main.rs crate/src/net/mod.rs crate/src/net/tls.rs'.split(' '),
  'src/main/java/com/acme/Db.java',
]);

test.each([
  [
    'web/src/a.ts',
    "import x from './lib/db.js';\nconst y = require('./lib');",
    ['web/src/lib/db.ts', 'web/src/lib/index.ts'],
  ],
  ['web/src/lib/db.ts', "export * from '@/json';\nimport '../../..';\nimport 'json';", ['web/src/json.ts', 'index.js']],
  ['py/shop/cart.py', 'import json\nfrom shop.tax import (\n  rates,\n)', ['py/shop/tax/rates.py']],
  ['py/shop/tax/rates.py', 'from .. import cart as c', ['py/shop/__init__.py', 'py/shop/cart.py']],
  ['cmd/main.go', 'import (\n\t"fmt"\n\tdb "example.com/shop/store"\n)', ['store/a.go', 'store/b.go']],
  ['crate/src/main.rs', 'mod net;\nuse crate::net::tls::Config;', ['crate/src/net/mod.rs', 'crate/src/net/tls.rs']],
  [
    'src/test/java/com/acme/DbTest.java',
    'import com.acme.Db;\nimport java.util.List;',
    ['src/main/java/com/acme/Db.java'],
  ],
])('finds what %s imports', (path, text, imports) => {
  expect(resolve(path, languageOf(path), text)).toEqual(imports);
});

test('finds entry points, and passes over their look-alikes', () => {
  const lines = [
    "app.get('/a', show);",
    "cache.get('/a');",
    "// app.get('/b', show);",
    '@shared_task',
    "bus.subscribe('paid', send);",
    'store.subscribe(render);',
    'func main() {',
    '@mock.patch("shop.send")',
  ];
  expect(entriesOf(lines).map(({ line, kind }) => `${line} ${kind}`)).toEqual([
    '1 route',
    '4 queue',
    '5 queue',
    '7 command',
  ]);
});

test('shows a large tree to a model by its folders', () => {
  const files = Array.from({ length: 2000 }, (_, at) => ({
    path: `app/m${at % 20}/f${at}.js`,
    lines: 10,
    entries: [],
    sinks: at ? [] : [{ danger: 'sql' }],
  }));
  const rows = outline(files).split('\n');
  expect([rows.length, rows[0]]).toEqual([20, 'app/m0/ (100 files, 1000 lines; sinks: sql 1)']);
});
