import { expect, test } from 'vitest';
import { permissionsOf } from '../../../src/policy/permissions.ts';
import { Permissions } from '../../../src/record/permissions.ts';
import { policy } from '../../fixtures/policy.ts';

const SANDBOXED = { sandboxed: true, reason: null };
const brief = (rows) => rows.map(({ permission, subject }) => `${permission} ${subject}`);

test('each entry shows the ruling that holds, whichever list or layer names it', () => {
  const repository = {
    paths: { write: ['src/**'], protect: ['src/gen/'] },
    commands: { allow: ['make', 'git push'], default: 'ask' },
    network: { allow: ['*.example.com'], deny: ['a.example.com'] },
    roles: { reviewer: { paths: { hide: ['notes/'] } } },
    tools: { implementer: { delete: 'ask' } },
    providers: ['anthropic', 'openai'],
  };
  const user = { commands: { deny: ['git'] }, providers: ['openai'] };
  const shown = Permissions.parse(
    permissionsOf(policy(repository, { user, brief: { scope: ['src/a'] } }), {
      sandbox: SANDBOXED,
      workers: { unpriced: [] },
    }),
  );
  const [implementer, reviewer] = shown.roles;

  expect(brief(implementer.commands)).toEqual(['allow make', 'deny git push', 'deny git', 'ask anything else']);
  expect(implementer.commands[1].rule).toBe('commands.deny "git" in my policy.json');
  expect(brief(implementer.hosts)).toEqual(['deny a.example.com', 'allow *.example.com', 'deny anything else']);
  expect(brief(implementer.writes).slice(1)).toEqual([
    'deny src/gen/',
    'deny anything outside src/**',
    'deny anything outside src/a',
    'allow anything else',
  ]);
  expect(brief(implementer.tools)).toContain('ask delete');
  expect([implementer, reviewer].map(({ reads }) => brief(reads).includes('deny notes/'))).toEqual([false, true]);
  expect(brief(reviewer.writes)).toEqual(['deny anything']);
  expect(shown).toMatchObject({ files: ['policy.json', 'my policy.json'], providers: ['openai'] });
});

test('without a sandbox, commands ask and the network is shown as open', () => {
  const { files, roles } = permissionsOf(policy(), {
    sandbox: { sandboxed: false, reason: 'There is none.' },
    workers: { unpriced: [] },
  });
  expect([files, brief(roles[0].commands), brief(roles[0].hosts)]).toEqual([
    [],
    ['ask anything else'],
    ['allow anything'],
  ]);
});
