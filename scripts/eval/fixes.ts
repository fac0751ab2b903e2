import type { Case, Files } from './case.ts';

interface Fix {
  name: string;
  goal: string;
  sources: Files;
  /** The import that both tests begin with. */
  imports: string;
  /** Assertions in the repository, which pass before the fix. */
  visible: string;
  /** Assertions that the model never sees. */
  hidden: string;
  /** Our own fix, as path, old and new. It shows that the hidden test can pass. */
  reference: [string, string, string];
}

export const FIXES: Fix[] = [
  {
    name: 'wrong-operator',
    goal: 'area in src/shapes.js adds width and height. It should multiply them.',
    sources: { 'src/shapes.js': 'export function area(width, height) {\n  return width + height;\n}\n' },
    imports: "import { area } from '../src/shapes.js';",
    visible: 'assert.equal(area(2, 2), 4);',
    hidden: 'assert.equal(area(3, 5), 15); assert.equal(area(0, 5), 0);',
    reference: ['src/shapes.js', '+', '*'],
  },
  {
    name: 'off-by-one',
    goal: 'Pages are numbered from 1, but page 1 skips the first items. Fix src/page.js.',
    sources: {
      'src/page.js':
        'export function page(items, number, size) {\n  const start = number * size;\n  return items.slice(start, start + size);\n}\n',
    },
    imports: "import { page } from '../src/page.js';",
    visible: 'assert.deepEqual(page([], 1, 2), []);',
    hidden: 'assert.deepEqual(page([1, 2, 3], 1, 2), [1, 2]); assert.deepEqual(page([1, 2, 3], 2, 2), [3]);',
    reference: ['src/page.js', 'number * size', '(number - 1) * size'],
  },
  {
    name: 'empty-input',
    goal: 'mean([]) gives NaN. It should give 0.',
    sources: {
      'src/stats.js':
        'export function mean(values) {\n  return values.reduce((sum, one) => sum + one, 0) / values.length;\n}\n',
    },
    imports: "import { mean } from '../src/stats.js';",
    visible: 'assert.equal(mean([2, 4]), 3);',
    hidden: 'assert.equal(mean([]), 0); assert.equal(mean([-1, -2]), -1.5);',
    reference: ['src/stats.js', 'values.length', '(values.length || 1)'],
  },
  {
    name: 'numeric-sort',
    goal: 'ranked([10, 9, 2]) should give [2, 9, 10], and must leave its argument as it was.',
    sources: { 'src/rank.js': 'export function ranked(scores) {\n  return scores.sort();\n}\n' },
    imports: "import { ranked } from '../src/rank.js';",
    visible: 'assert.deepEqual(ranked([2, 1]), [1, 2]);',
    hidden:
      'const given = [10, 9, 2]; assert.deepEqual(ranked(given), [2, 9, 10]); assert.deepEqual(given, [10, 9, 2]);',
    reference: ['src/rank.js', 'sort()', 'toSorted((a, b) => a - b)'],
  },
  {
    name: 'missing-await',
    goal: 'orDefault should give the fallback when load rejects, but the rejection gets through. See src/load.js.',
    sources: {
      'src/load.js':
        'export async function orDefault(load, fallback) {\n  try {\n    return load();\n  } catch {\n    return fallback;\n  }\n}\n',
    },
    imports: "import { orDefault } from '../src/load.js';",
    visible: 'assert.equal(await orDefault(async () => 1, 2), 1);',
    hidden: "assert.equal(await orDefault(() => Promise.reject(new Error('no')), 2), 2);",
    reference: ['src/load.js', 'return load', 'return await load'],
  },
  {
    name: 'regular-expression',
    goal: 'slug("a b c") gives "a-b c". Every run of spaces should become one dash.',
    sources: { 'src/slug.js': "export const slug = (title) => title.toLowerCase().replace(/ /, '-');\n" },
    imports: "import { slug } from '../src/slug.js';",
    visible: "assert.equal(slug('A b'), 'a-b');",
    hidden: "assert.equal(slug('a b c'), 'a-b-c'); assert.equal(slug('A   b'), 'a-b');",
    reference: ['src/slug.js', '/ /', '/ +/g'],
  },
  {
    name: 'cause-elsewhere',
    goal: 'A session of 2 hours expires after 2 minutes. Find the cause and fix it.',
    sources: {
      'src/session.js':
        "import { HOUR } from './units.js';\n\nexport const expiry = (start, hours) => start + hours * HOUR;\n",
      'src/units.js':
        'export const SECOND = 1000;\nexport const MINUTE = 60 * SECOND;\nexport const HOUR = 60 * SECOND;\n',
    },
    imports: "import { expiry } from '../src/session.js';\nimport * as units from '../src/units.js';",
    visible: 'assert.equal(expiry(units.SECOND, 0), 1000);',
    hidden: 'assert.equal(expiry(0, 2), 7200000); assert.deepEqual([units.MINUTE, units.HOUR], [60000, 3600000]);',
    reference: ['src/units.js', 'HOUR = 60 * SECOND', 'HOUR = 60 * MINUTE'],
  },
  {
    name: 'new-function',
    goal: 'Add and export clamp(value, low, high) in src/numbers.js. It gives value, kept between low and high.',
    sources: { 'src/numbers.js': 'export const isEven = (value) => value % 2 === 0;\n' },
    imports: "import * as numbers from '../src/numbers.js';",
    visible: 'assert.ok(numbers.isEven(2));',
    hidden: 'assert.deepEqual([-1, 3, 9].map((value) => numbers.clamp(value, 0, 5)), [0, 3, 5]);',
    reference: [
      'src/numbers.js',
      ';\n',
      ';\nexport const clamp = (v, low, high) => Math.min(high, Math.max(low, v));\n',
    ],
  },
  {
    name: 'tabs-and-crlf',
    goal: 'In src/retry.js, retries(0) gives 3, but zero is a valid choice. Only a missing value should give 3.',
    sources: { 'src/retry.js': 'export function retries(wanted) {\r\n\treturn wanted || 3;\r\n}\r\n' },
    imports: "import { readFileSync } from 'node:fs';\nimport { retries } from '../src/retry.js';",
    visible: 'assert.equal(retries(), 3);',
    hidden: "assert.equal(retries(0), 0); assert.doesNotMatch(readFileSync('src/retry.js', 'utf8'), /[^\\r]\\n/);",
    reference: ['src/retry.js', '||', '??'],
  },
  {
    name: 'data-file',
    goal: 'The server should listen on port 8080, not 80. The port is set in config.json.',
    sources: {
      'config.json': '{\n  "host": "localhost",\n  "port": 80,\n  "timeout": 80\n}\n',
      'src/config.js':
        "import { readFileSync } from 'node:fs';\n\nexport const config = JSON.parse(readFileSync('config.json', 'utf8'));\n",
    },
    imports: "import { config } from '../src/config.js';",
    visible: "assert.equal(config.host, 'localhost');",
    hidden: 'assert.deepEqual([config.port, config.timeout], [8080, 80]);',
    reference: ['config.json', '"port": 80', '"port": 8080'],
  },
  {
    name: 'escaping',
    goal: 'greeting in src/html.js puts a name into HTML as it is. Escape &, < and > in it as &amp;, &lt; and &gt;.',
    sources: { 'src/html.js': 'export function greeting(name) {\n  return `<p>Hello, ${name}</p>`;\n}\n' },
    imports: "import { greeting } from '../src/html.js';",
    visible: "assert.equal(greeting('you'), '<p>Hello, you</p>');",
    hidden: "assert.equal(greeting('<b>&<'), '<p>Hello, &lt;b&gt;&amp;&lt;</p>');",
    reference: [
      'src/html.js',
      '${name}',
      "${name.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;')}",
    ],
  },
];

const HIDDEN = 'test/hidden.test.js';
export const HIDDEN_COMMAND = `node ${HIDDEN}`;

function testOf(imports: string, assertions: string): string {
  const header = `import assert from 'node:assert/strict';\nimport { test } from 'node:test';\n${imports}\n`;
  return `${header}\ntest('works', async () => {\n  ${assertions}\n});\n`;
}

export function projectOf({ sources, imports, visible }: Fix): Files {
  const manifest = '{ "type": "module", "scripts": { "test": "node --test" } }\n';
  return { 'package.json': manifest, ...sources, 'test/main.test.js': testOf(imports, visible) };
}

export function hiddenTestOf({ imports, visible, hidden }: Fix): Files {
  return { [HIDDEN]: testOf(imports, `${visible}\n  ${hidden}`) };
}

export function fixedSourceOf({ sources, reference: [path, old, fixed] }: Fix): Files {
  return { [path]: sources[path]!.replace(old, () => fixed) };
}

export const FIX_CASES: Case[] = FIXES.map((fix) => ({
  kind: 'fix',
  name: fix.name,
  files: projectOf(fix),
  args: ['run', fix.goal],
  solved: (aftermath) => aftermath.passes(hiddenTestOf(fix), HIDDEN_COMMAND),
}));
