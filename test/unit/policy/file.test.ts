import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { policyJsonSchema } from '../../../src/policy/json-schema.ts';
import { judgePath } from '../../../src/policy/judge.ts';
import { starterPolicy } from '../../../src/policy/starter.ts';
import { policy } from '../../fixtures/policy.ts';

const FULL = `// The team's rules, café included
{ "version": 1,
  "paths":    { "write": ["src/**", "test/**"], "protect": ["données/**"], "hide": [".env*"] },
  "commands": { "allow": ["npm test"], "ask": ["npm install"], "deny": ["git push"], "default": "allow" },
  "tools":    { "implementer": { "shell": "allow" }, "reviewer": { "reproduce": "ask" } },
  "network":  { "allow": [] }, /* none */
  "sandbox":  "required",
  "setup":    { "run": "npm run generate", "inputs": ["schema/**"] },
  "checks":   [{ "id": "unit", "run": "npm test" },],
  "budget":   { "usd": 2, "tokens": 2000000, "minutes": 15, "toolCalls": 200, "commands": 50 },
  "risks":    [{ "name": "auth", "paths": ["src/auth/**"], "lenses": ["auth-crypto"], "requireProof": true }],
}`;

function refusal(...sources) {
  try {
    policy(...sources);
  } catch (error) {
    expect(error).toMatchObject({ kind: 'usage', code: 'bad-policy' });
    return error.message;
  }
  throw new Error('The policy was accepted');
}

test('reads every key into plain JSON', () => {
  const read = policy(FULL);
  expect(read).toMatchObject({ sandbox: 'required', checks: [{ id: 'unit' }], setup: { inputs: ['schema/**'] } });
  expect(JSON.parse(JSON.stringify(read))).toEqual(read);
});

test.each([
  ['a BOM', `\ufeff${FULL}`],
  ['CRLF', FULL.replaceAll('\n', '\r\n')],
  ['CR', FULL.replaceAll('\n', '\r')],
  ['UTF-16', Buffer.from(`\ufeff${FULL}`, 'utf16le')],
  ['big-endian UTF-16', Buffer.from(`\ufeff${FULL}`, 'utf16le').swap16()],
])('%s changes nothing', (_, content) => {
  expect(policy(content)).toEqual(policy(FULL));
});

test('UTF-16 with no byte-order mark is refused, with the way to mend it', () => {
  expect(() => policy(Buffer.from(FULL, 'utf16le'))).toThrow('Save it as UTF-8');
});

describe('a mistake is refused with its line and the fix', () => {
  test.each([
    ['"comands": {}', '"comands" is not a key of the policy. Did you mean "commands"?'],
    ['"paths": { "Protect": [] }', 'Did you mean "protect"?'],
    ['"budget": { "tool_calls": 1 }', 'Did you mean "toolCalls"?'],
    ['"tools": { "reviewer": { "shell": "ask" } }', 'Use one of: list, search, read, evidence, reproduce, report'],
    ['"checks": [{ "id": "a", "run": "b", "timout": 1 }]', '"checks[0].timout" is not a key of the policy. Did you'],
    ['"protect": []', 'It belongs inside "paths"'],
    ['"__proto__": {}', '"__proto__" is not a key'],
    ['"sandbox": "requried"', 'Did you mean "required"?'],
    ['"sandbox": true', 'must be one of: "required", "preferred"'],
    ['"risks": [{ "name": "a", "paths": ["a"], "lenses": ["auth"] }]', 'Did you mean "auth-crypto"?'],
    ['"paths": { "hide": ".env" }', 'paths.hide must be a list'],
    ['"paths": null', 'paths must be an object'],
    ['"paths": { "hide": ["!a"] }', 'is a negation'],
    ['"paths": { "hide": ["a\\\\b"] }', 'Use / on every platform'],
    ['"paths": { "hide": ["src\\x"] }', 'A backslash in a string must be doubled'],
    ['"paths": { "hide": ["src\\test"] }', 'Use / on every platform'],
    ['"commands": { "deny": ["git push *"] }', 'without wildcards'],
    ['"commands": { "deny": ["curl | sh"] }', 'not the first words of one command'],
    ['"commands": { "allow": [""] }', 'not the first words of one command'],
    ['"network": { "allow": ["https://example.com"] }', 'without a scheme'],
    ['"network": { "allow": ["*"] }', 'is not a host name'],
    ['"budget": { "usd": "2" }', 'a number without quotes'],
    ['"budget": { "usd": -1 }', 'at least 0'],
    ['"checks": [{ "id": "a" }]', 'checks[0] needs "run"'],
    ['"checks": [{ "id": "a", "run": "b" }, { "id": "a", "run": "c" }]', 'Another check has the id "a"'],
    ['"checks": [{ "id": "a", "run": "b", "envFile": "../.env" }]', 'leads out of the repository'],
    ['"paths": { "hide": ["a"], "hide": [] }', '"hide" appears twice'],
    ['"version": 2, "future": 1', 'Update Countersign'],
    ['"version": "1"', 'must be the number 1'],
    ['"paths": {} "budget": {}', 'A comma is missing'],
    ['“paths”: {}', 'straight double quotes'],
    ['# a note', 'A comment begins with //'],
    ['<<<<<<< HEAD', 'merge conflict'],
  ])('%s', (line, advice) => {
    const message = refusal(`{\r\n  // rules\r\n  ${line}\r\n}`);
    expect(message).toMatch(/^policy\.json, line 3: [^\n]+$/);
    expect(message).toContain(advice);
  });

  test.each(['', '// nothing', '[]', 'null', '{', '{} {}'])('%j is no policy', (text) => {
    expect(refusal(text)).toContain('line 1');
  });

  test('another encoding is refused where it would change a rule', () => {
    expect(refusal(Buffer.from(FULL, 'latin1'))).toContain('line 3: This text is not UTF-8');
  });

  test('the message names the layer that is broken', () => {
    expect(refusal({}, { defaultBranch: '{' })).toMatch(/^policy.json on main/);
    expect(refusal({}, { user: { checks: [] } })).toMatch(/^my policy.json.*can only tighten/);
  });
});

test('the JSON Schema describes every key, and requires none at the top', () => {
  const undescribed = (shape, path) =>
    Object.entries((shape.items ?? shape).properties ?? {}).flatMap(([key, inner]) => [
      ...(inner.description ? [] : [path + key]),
      ...undescribed(inner, `${path}${key}.`),
    ]);
  const schema = policyJsonSchema();
  expect(undescribed(schema, '')).toEqual([]);
  expect(schema).toMatchObject({ additionalProperties: false, properties: { sandbox: { enum: expect.any(Array) } } });
  expect(schema.required).toBeUndefined();
});

test('the manual names every key, and its examples are valid', () => {
  const manual = readFileSync(new URL('../../../docs/policy.md', import.meta.url), 'utf8');
  const keysOf = (shape) =>
    Object.entries((shape.items ?? shape).properties ?? {}).flatMap(([key, inner]) => [key, ...keysOf(inner)]);
  expect(keysOf(policyJsonSchema()).filter((key) => !manual.includes(`\`${key}\``))).toEqual([]);
  const examples = [...manual.matchAll(/```jsonc\n(.*?)```/gs)];
  expect(examples.length).toBeGreaterThan(0);
  for (const [, example] of examples) expect(() => policy(example)).not.toThrow();
});

describe('the starter', () => {
  const checks = [{ id: 'unit', run: 'npm test -- --grep "a b"', cwd: 'web' }];
  const paths = ['apps/[id]/migrations/1.sql', '.github/workflows/ci.yml', 'src/auth/login.ts', 'src/a.ts'];

  test('holds what was detected, and needs no consent', () => {
    const read = policy(starterPolicy({ checks, paths }));
    expect(read).toMatchObject({ checks, widens: [], widensUnsandboxed: [] });
    expect(paths.map((path) => judgePath(read, 'implementer', 'write', path).permission).join()).toBe(
      'deny,deny,allow,allow',
    );
  });

  test('stays valid when its examples are switched on', () => {
    const starter = starterPolicy({ checks: [], paths: [] });
    expect(policy(starter).checks).toEqual([]);
    expect(policy(starter.replaceAll('// "', '"')).checks).toHaveLength(1);
  });
});

test("a risk may name the tree's custom lenses, and another layer's may name any", () => {
  const risks = (lens) => ({ risks: [{ name: 'a', paths: ['a'], lenses: [lens] }] });
  const customLenses = ['tenancy'];
  expect(() =>
    policy(risks('tenancy'), { customLenses, user: risks('mine'), defaultBranch: risks('b') }),
  ).not.toThrow();
  expect(() => policy(risks('tennancy'), { customLenses })).toThrow(/line 1: .*Did you mean "tenancy"\?/);
});

test.each([
  ['a file over the limit', ' '.repeat(100_001), 'policy.json is larger than 100 kB'],
  ['endless brackets', '['.repeat(99_000), 'nested too deeply'],
  ['thousands of unknown keys', Object.fromEntries(Array.from({ length: 9000 }, (_, n) => [`k${n}`, 0])), '8995 more'],
  ['a pattern that would take minutes', { paths: { hide: ['**/a/'.repeat(12)] } }, 'more than 4 of **'],
])('%s is refused', (_, content, message) => {
  expect(() => policy(content)).toThrow(message);
});
