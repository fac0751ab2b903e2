import { describe, expect, test } from 'vitest';
import { allowedHosts, isHidden, judgeHost, judgePath, judgeProvider, judgeTool } from '../../../src/policy/judge.ts';
import { checkPatterns, matcher } from '../../../src/policy/patterns.ts';
import { matchingRisks } from '../../../src/policy/risks.ts';
import { policy } from '../../fixtures/policy.ts';

const write = (rules, path) => {
  const { cause, permission } = judgePath(rules, 'implementer', 'write', path);
  return cause ?? permission;
};

describe('patterns', () => {
  test.each([
    ['.env*', 'apps/api/.env.local', true],
    ['src', 'lib/src/a.ts', true],
    ['./src', 'lib/src/a.ts', false],
    ['./src', 'src/a.ts', true],
    ['src/*.ts', 'src/deep/a.ts', false],
    ['src/**', 'src/.hidden/line\nbreak', true],
    ['src/**', 'SRC/a.ts', false],
    ['.', 'any/thing', true],
    ['caf\u00e9/', 'cafe\u0301/a', true],
    ['app/\\[id\\]/', 'app/[id]/page.tsx', true],
  ])('%j on %j is %s', (pattern, path, matches) => {
    expect(matcher([pattern])(path)).toBe(matches);
  });

  test.each(['!a', '', '#a', '../a', 'src\\a', 'src\\**', 'C:/a', '*.{js,ts}', 'src/ '])('%j is refused', (pattern) => {
    expect(() => checkPatterns([pattern], '--scope')).toThrow(/^--scope: The pattern/);
  });
});

describe('paths', () => {
  test.each([
    '.git/config',
    '.GIT/hooks/a',
    'vendor/lib/.git',
    '.git./a',
    'GIT~1/a',
    '.g\u200cit/a',
    '.git::$INDEX_ALLOCATION/a',
    '.Countersign/policy.json',
    './.countersign/x',
    '../a',
    'a/../.git/b',
  ])('%j is never written', (path) =>
    expect(write(policy({ paths: { write: ['**', '.git/**'] } }), path)).toBe('reserved'),
  );

  test.each([
    '.gitignore',
    '.github/a.yml',
    'a.git/b',
    '.env.example',
    'example.env',
    'src/env.ts',
    'id_rsa.pub',
    'cacert.pem',
    'public-key.pem',
    'test/server.key',
    'test/fixtures/.env',
    '.env/bin/python',
  ])('%j is open by default', (path) => expect(write(policy(), path)).toBe('allow'));

  test.each([
    '.env',
    'apps/api/.env.production',
    '.ENV',
    'prod.env',
    'test/.env',
    'deploy/id_ed25519',
    'tls/server.key',
    'privkey.pem',
    '.netrc',
  ])('%j is hidden by default', (path) => {
    expect(isHidden(policy({ paths: { hide: [] } }), path)).toBe(true);
    expect(judgePath(policy(), 'reviewer', 'read', path)).toMatchObject({ permission: 'deny', cause: 'hidden' });
  });

  test('the strictest rule of the file and the brief wins', () => {
    const paths = { write: ['src/**', 'docs/**'], protect: ['src/gen/**'], hide: ['*.secret'], ask: ['*.sql'] };
    const rules = policy({ paths }, { brief: { scope: ['src/**', 'lib/**'], protect: ['src/api.ts'] } });
    const expected = {
      'src/a.ts': 'allow',
      'src/a.sql': 'ask',
      'src/Gen/a.sql': 'protected',
      'src/api.ts': 'protected',
      'src/a.secret': 'hidden',
      'lib/a.ts': 'outside-policy',
      'docs/a.md': 'outside-scope',
    };
    expect(Object.fromEntries(Object.keys(expected).map((path) => [path, write(rules, path)]))).toEqual(expected);
    expect(judgePath(rules, 'implementer', 'read', 'src/gen/a').permission).toBe('allow');
    expect(judgePath(rules, 'implementer', 'write', 'src/gen/a').rule).toBe(
      'paths.protect "src/gen/**" in policy.json',
    );
  });

  test('an empty write list allows nothing, and reviewers never write', () => {
    expect(write(policy({ paths: { write: [] } }), 'a')).toBe('outside-policy');
    expect(judgePath(policy(), 'reviewer', 'write', 'a').permission).toBe('deny');
  });

  test('a path can be hidden from one role', () => {
    const rules = policy({ roles: { reviewer: { paths: { hide: ['notes/'] } } } });
    expect(['implementer', 'reviewer', undefined].map((role) => isHidden(rules, 'notes/a', role))).toEqual([
      false,
      true,
      true,
    ]);
  });

  test('reveal opens only what is hidden by default, and only if the default branch agrees', () => {
    const paths = { reveal: ['.env.test', 'a.txt'], hide: ['a.txt'] };
    expect(['.env.test', '.env', 'a.txt'].map((path) => isHidden(policy({ paths }), path))).toEqual([
      false,
      true,
      true,
    ]);
    expect(isHidden(policy({ paths }, { defaultBranch: {} }), '.env.test')).toBe(true);
  });
});

test('tools are judged by role', () => {
  const rules = policy({ tools: { implementer: { delete: 'ask' }, reviewer: { reproduce: 'deny' } } });
  const asked = [
    ['implementer', 'delete'],
    ['implementer', 'edit'],
    ['reviewer', 'reproduce'],
    ['challenger', 'reproduce'],
    ['reviewer', 'write'],
    ['implementer', 'constructor'],
  ];
  expect(asked.map(([role, tool]) => judgeTool(rules, role, tool).permission).join()).toBe(
    'ask,allow,deny,allow,deny,deny',
  );
});

describe('hosts', () => {
  const network = {
    allow: ['api.example.com', '*.example.org', '*.example.net'],
    ask: ['pay.example.org'],
    deny: ['*.internal.example.org'],
  };

  test.each([
    ['API.example.com.', 'allow'],
    ['api.example.com:443', 'allow'],
    ['a.b.example.org', 'allow'],
    ['example.org', 'deny'],
    ['notexample.org', 'deny'],
    ['api.example.com.example', 'deny'],
    ['pay.example.org', 'ask'],
    ['db.internal.example.org', 'deny'],
  ])('%s: %s', (host, permission) => {
    expect(judgeHost(policy({ network }), 'implementer', host).permission).toBe(permission);
  });

  test('a wildcard with a restricted host under it is not opened whole', () => {
    expect(allowedHosts(policy({ network }), 'implementer')).toEqual(['api.example.com', '*.example.net']);
  });

  test('there is no network by default, and a role can have its own', () => {
    const rules = policy({ roles: { implementer: { network: { allow: ['example.com'], default: 'ask' } } } });
    expect(allowedHosts(rules, 'implementer')).toEqual(['example.com']);
    expect(allowedHosts(rules, 'reviewer')).toEqual([]);
    expect(judgeHost(rules, 'implementer', 'example.org').permission).toBe('ask');
    expect(judgeHost(policy(), 'implementer', 'example.org').permission).toBe('deny');
  });
});

test('a provider must be on every list', () => {
  const rules = policy({ providers: ['anthropic', 'openai'] }, { user: { providers: ['anthropic', 'vscode'] } });
  expect(['anthropic', 'openai', 'vscode'].map((name) => judgeProvider(rules, name).permission).join()).toBe(
    'allow,deny,deny',
  );
  expect(judgeProvider(policy(), 'openai').permission).toBe('allow');
});

describe('risks', () => {
  test.each([
    ['src/useAuth.ts', ['auth']],
    ['billing/refund_test.go', ['payments']],
    ['lib/encryption.py', ['secrets']],
    ['models/Customer.java', ['personal-data']],
    ['src/rbac/rules.rs', ['permissions']],
    ['AGENTS.md', ['prompts']],
    ['.github/workflows/ci.yml', ['build-scripts']],
    ['src/HTTPClient.ts', ['network']],
    ['src/authors.ts', []],
    ['docs/auth.md', []],
  ])('%s touches %j, which needs no proof', (path, names) => {
    expect(matchingRisks(policy(), [path])).toMatchObject(
      names.map((name) => ({ name, builtIn: true, requireProof: false })),
    );
  });

  test("a lead's risk holds though a local edit drops it, and is listed once", () => {
    const risks = [{ name: 'money', paths: ['src/cart/**'], lenses: ['data-flow'], requireProof: true }];
    const expected = [{ ...risks[0], paths: ['src/cart/a.ts'], builtIn: false }];
    for (const local of [{}, { risks, version: 1 }]) {
      expect(matchingRisks(policy(local, { defaultBranch: { risks } }), ['src/cart/a.ts', 'b.ts'])).toEqual(expected);
    }
  });
});
