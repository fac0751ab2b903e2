import { expect, test } from 'vitest';
import { policyFile, shell, supervised } from '../../fixtures/project.ts';
import { eventually, sleeper } from '../../fixtures/sandbox.ts';
import { atTerminal } from '../../fixtures/terminal.ts';

test('at a terminal the person consents, approves, denies with a reason, and stops with Ctrl-C', async () => {
  const { sleep, alive } = sleeper();
  const project = await supervised(policyFile({ commands: { ask: ['touch'] }, budget: { usd: 9 } }), {
    implementer: [shell('touch yes'), shell('touch no\nRule: \x1b[8mnone'), shell(sleep)],
  });
  const { api, resultsOf } = project;
  const { exited, shows, press } = atTerminal(project, ['run', 'Fix.', '--no-model', '--no-checks']);
  const type = (after, keys) => shows(after).then(() => press(keys));

  await type(/budget.usd is 9[^]*Choose 1-2: /, '1\r');
  await type(/│ touch yes\s+Rule: commands.ask "touch"[^]*Choose 1-4: /, '1\r');
  await type(/│ touch no\s+│ Rule: \\x1b\[8mnone[^]*Choose 1-4: /, '4\r');
  await type(/tell the agent\? /, 'Not that one.\r');
  await eventually(alive).toHaveLength(1);
  press('\x03');

  expect(await exited).toEqual([3, null]);
  await eventually(alive).toEqual([]);
  expect(resultsOf()[1]).toContain('Not that one.');
  expect((await api.list()).tasks).toMatchObject([{ problem: { code: 'stopped' }, files: [{ path: 'yes' }] }]);
});
