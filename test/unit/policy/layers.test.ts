import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { judgeCommand } from '../../../src/policy/command.ts';
import { allowedHosts, judgeHost, judgePath, judgeTool } from '../../../src/policy/judge.ts';
import { narrowPolicy } from '../../../src/policy/policy.ts';
import { Brief } from '../../../src/record/brief.ts';
import { DEFAULT_BUDGET } from '../../../src/record/budget.ts';
import { policy } from '../../fixtures/policy.ts';

const optional = (keys) => fc.record(keys, { requiredKeys: [] });
const permission = fc.constantFrom('allow', 'ask', 'deny');
const commands = fc.subarray(['git', 'git push', 'ls']);
const hosts = fc.subarray(['a.example.com', '*.example.com']);
const paths = fc.subarray(['src/**', '*.ts', '.env']);
const section = {
  commands: optional({ allow: commands, ask: commands, deny: commands, default: permission }),
  network: optional({ allow: hosts, ask: hosts, deny: hosts, default: fc.constantFrom('ask', 'deny') }),
  paths: optional({ write: paths, ask: paths, protect: paths, hide: paths }),
};
const file = optional({
  ...section,
  roles: optional({ implementer: optional(section) }),
  tools: optional({ implementer: optional({ shell: permission, edit: permission }) }),
  budget: optional({ usd: fc.nat(5) }),
  sandbox: fc.constantFrom('required', 'preferred'),
  unixSockets: fc.boolean(),
});

/** How strictly a policy rules on a fixed set of questions. Higher is stricter. */
function strictness(rules, sandboxed) {
  const rulings = [
    ...['git push', 'git log', 'ls > src/a', '$X', 'make'].map((line) =>
      judgeCommand(rules, 'implementer', line, { sandboxed }),
    ),
    ...['a.example.com', 'b.example.com', 'example.org'].map((host) => judgeHost(rules, 'implementer', host)),
    ...['src/a.ts', 'b.ts', '.env', 'c'].map((path) => judgePath(rules, 'implementer', 'write', path)),
    judgeTool(rules, 'implementer', 'edit'),
  ];
  return [
    ...rulings.map((ruling) => ['allow', 'ask', 'deny'].indexOf(ruling.permission)),
    -rules.budget.usd,
    Number(!rules.unixSockets),
    Number(rules.sandbox === 'required'),
  ];
}

describe('layers', () => {
  test.each(['user', 'defaultBranch'])('the %s file never loosens a ruling', async (layer) => {
    await fc.assert(
      fc.property(file, file, fc.boolean(), (repository, other, sandboxed) => {
        const alone = strictness(policy(repository), sandboxed);
        const layered = strictness(policy(repository, { [layer]: other }), sandboxed);
        expect(layered.filter((value, at) => value < alone[at])).toEqual([]);
      }),
      { seed: 1, numRuns: 150 },
    );
  });

  test('a local edit cannot loosen the default branch', () => {
    const defaultBranch = { commands: { deny: ['git push'] }, budget: { usd: 1 }, sandbox: 'required' };
    const local = { commands: { allow: ['git push'] }, budget: { usd: 9 }, network: { allow: ['example.com'] } };
    const rules = policy(local, { defaultBranch });
    expect(rules).toMatchObject({ sandbox: 'required', budget: { usd: 1 }, widens: [] });
    expect(allowedHosts(rules, 'implementer')).toEqual([]);
    expect(judgeCommand(rules, 'implementer', 'git push', { sandboxed: true })).toMatchObject({
      permission: 'deny',
      rule: 'commands.deny "git push" in policy.json on main',
    });
  });

  test("a user's file takes away only what it speaks of", () => {
    const repository = { network: { allow: ['*.example.com'] }, commands: { allow: ['make'] } };
    const silent = policy(repository, { user: { budget: { usd: 1 } } });
    expect(allowedHosts(silent, 'implementer')).toEqual(['*.example.com']);
    expect(judgeCommand(silent, 'implementer', 'make', { sandboxed: false }).permission).toBe('allow');
    const narrow = policy(repository, { user: { network: { allow: ['a.example.com', 'example.org'] } } });
    expect(allowedHosts(narrow, 'implementer')).toEqual(['a.example.com']);
  });
});

describe('consent', () => {
  const check = (more) => ({ checks: [{ id: 'db', run: 'npm test', ...more }] });

  test.each([
    undefined,
    { paths: { write: ['src/**'] }, commands: { deny: ['rm'], default: 'ask' }, budget: { usd: 1 } },
    { network: { allow: [], default: 'ask' }, budget: DEFAULT_BUDGET },
    check({ env: { A: 'b' }, lock: 'db' }),
    { commands: { allow: ['make'], default: 'allow' }, sandbox: 'required' },
  ])('%j needs none', (repository) => {
    expect(policy(repository)).toMatchObject({ widens: [], widensUnsandboxed: [] });
  });

  test.each([
    [{ commands: { allow: ['make'] } }, '`make` unasked'],
    [{ roles: { reviewer: { commands: { default: 'allow' } } } }, 'any command'],
    [{ setup: { run: 'make gen' } }, '`make gen`'],
  ])('%j needs it only without a sandbox', (repository, words) => {
    expect(policy(repository)).toMatchObject({ widens: [], widensUnsandboxed: [expect.stringContaining(words)] });
  });

  test.each([
    [{ network: { allow: ['example.com'] } }, 'reach example.com'],
    [{ network: { allow: ['*.example.com'], deny: ['a.example.com'] } }, 'reach *.example.com'],
    [{ roles: { challenger: { network: { allow: ['example.com'] } } } }, 'reach example.com'],
    [{ paths: { reveal: ['.env'] } }, 'read `.env`'],
    [{ budget: { usd: 20 } }, 'usd is 20'],
    [check({ sandbox: false }), 'outside the sandbox'],
    [check({ start: 'up\r\x1b[2K' }), 'starts a service with `up\\x0d\\x1b[2K`'],
    [check({ stop: 'down' }), 'stops a service'],
    [check({ ports: [5432] }), 'port 5432'],
    [check({ envFile: '.env.test' }), '`.env.test`'],
  ])('%j always needs it', (repository, words) => {
    const sentences = [expect.stringContaining(words)];
    expect(policy(repository)).toMatchObject({ widens: sentences, widensUnsandboxed: sentences });
  });

  test('whatever rules more loosely than the defaults needs it', async () => {
    await fc.assert(
      fc.property(file, fc.option(file, { nil: undefined }), fc.boolean(), (repository, user, sandboxed) => {
        const rules = policy(repository, { user });
        const byDefault = strictness(policy(), sandboxed);
        // Asking about a host opens nothing by itself, and a required sandbox rules out working without one.
        const looser = strictness(rules, sandboxed).some((value, at) => value < Math.min(byDefault[at], 1));
        const starts = sandboxed || rules.sandbox !== 'required';
        if (looser && starts) expect(sandboxed ? rules.widens : rules.widensUnsandboxed).not.toEqual([]);
      }),
      { seed: 1, numRuns: 300 },
    );
  });

  test('the hash follows the rules, not their spelling', () => {
    const { hash } = policy({ network: { allow: ['example.com'] }, ...check({ env: { A: '1', B: '2' } }) });
    const respelled = `// note\n{ "$schema": "x", "checks": [{ "env": { "B": "2", "A": "1" }, "run": "npm test", "id": "db" }],
      "network": { "allow": ["example.com",] } }`;
    expect(policy(respelled).hash).toBe(hash);
    expect(policy(respelled.replace('"2"', '"3"')).hash).not.toBe(hash);
    expect(policy(respelled, { defaultBranch: {} }).hash).not.toBe(hash);
  });
});

describe('a brief', () => {
  const refused = (code) => expect.objectContaining({ kind: 'usage', code });

  test('sets any budget where no limit is stated, and no more than one that is', () => {
    const brief = { budget: { usd: 50, commands: 3 } };
    expect(policy({ budget: { minutes: 5 } }, { brief }).budget).toEqual({
      ...DEFAULT_BUDGET,
      ...brief.budget,
      minutes: 5,
    });
    expect(() => policy({ budget: { usd: 10 } }, { brief })).toThrow(refused('over-budget'));
    expect(() => policy({}, { user: { budget: { usd: 10 } }, brief })).toThrow('limit of 10 in my policy.json');
  });

  test('of a task that has run can pass a stated budget, unless a layer forbids that', () => {
    const brief = Brief.parse({ goal: 'Go on', budget: { usd: 4 } });
    const extend = (user) => narrowPolicy(policy({ budget: { usd: 1 } }, { user }), brief, { hasRun: true });
    expect(extend().budget.usd).toBe(4);
    expect(() => extend({ budgetExtension: 'deny' })).toThrow('budgetExtension "deny" in my policy.json');
  });

  test('cannot hold a bad pattern or a denied command', () => {
    expect(() => policy({}, { brief: { scope: ['!src'] } })).toThrow(refused('bad-pattern'));
    const commands = { deny: ['git push'], default: 'deny' };
    expect(() => policy({ commands }, { brief: { checks: ['make && git push'] } })).toThrow(refused('command-denied'));
    expect(() => policy({ commands }, { brief: { checks: ['make'], agent: { command: 'codemod' } } })).not.toThrow();
  });

  const agent = { command: 'timeout 60 codemod --fix > log', env: ['KEY'], hosts: ['api.example.com'] };

  test.each([
    {},
    { outsideAgents: { allow: ['codemod'], env: ['KEY'], hosts: ['*.example.com'] }, network: { allow: [] } },
    { network: { allow: ['api.example.com'] } },
  ])('may use an outside agent under %j', (repository) => {
    expect(() => policy(repository, { brief: { agent } })).not.toThrow();
  });

  test.each([
    [{ outsideAgents: { allow: [] } }, 'agent-denied'],
    [{ outsideAgents: { allow: ['other'] } }, 'agent-denied'],
    [{ outsideAgents: { env: [] } }, 'agent-denied'],
    [{ outsideAgents: { hosts: [] } }, 'host-denied'],
    [{ network: { allow: [] } }, 'host-denied'],
    [{ outsideAgents: { hosts: ['api.example.com'] }, network: { deny: ['*'] } }, 'host-denied'],
  ])('may not under %j', (repository, code) => {
    expect(() => policy(repository, { brief: { agent } })).toThrow(refused(code));
  });

  test('cannot chain another program to an allowed agent', () => {
    const brief = { agent: { command: 'codemod; other' } };
    expect(() => policy({ outsideAgents: { allow: ['codemod'] } }, { brief })).toThrow('`other` is refused');
  });
});
