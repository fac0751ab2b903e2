// The agents are scripted.
import { expect, test } from 'vitest';
import { auditedService, filesOf } from '../../fixtures/scripted-audit.ts';
import { atTerminal } from '../../fixtures/terminal.ts';

const byName = (a, b) => a.localeCompare(b);

test('at a terminal the person edits the plan, and then approves it', async () => {
  const service = await auditedService();
  const { started } = service;
  const { exited, shows, press } = atTerminal(service, ['audit', '--scope', 'src/jobs', '--explorers', '0']);

  for (const [after, keys] of [
    [/Estimate: [^]*Choose 1-3: /, '2'],
    [/explorers NUMBER[^]*> /, 'drop nobody'],
    [/no specialist "nobody"[^]*> /, 'skip thumbnails.js'],
    [/skip thumbnails\.js[^]*> /, ''],
    [/Skipped, and so not covered\s+src\/jobs\/thumbnails\.js[^]*Choose 1-3: /, '1'],
  ]) {
    await shows(after);
    expect(started('coverage')).toEqual([]);
    press(`${keys}\r`);
  }

  expect(await exited).toEqual([3, null]);
  expect(started('coverage').flatMap(filesOf).toSorted(byName)).toEqual(['src/jobs/exporter.js', 'src/jobs/queue.js']);
});
