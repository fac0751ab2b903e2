// The state folder stays within bounds, and a full one does not stop a rollback. Models are scripted.
import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { supervised } from '../../fixtures/project.ts';
import { ASSETS, repository } from '../../fixtures/repository.ts';
import { SLOW } from '../../fixtures/slow.ts';

test(
  'old tasks let go of a large file that keeps changing, and can still be read, accepted and rolled back',
  SLOW,
  async () => {
    vi.stubEnv('COUNTERSIGN_DISK_LIMIT_MB', '100');
    onTestFinished(() => vi.unstubAllEnvs());
    const { api, fix, write, read } = await supervised();
    const ids = [];
    for (let n = 0; n < 16; n++) {
      write({ 'data/large.bin': randomBytes(1.2e6) });
      ids.push((await fix({ agent: { command: `echo ${n} > src/${n}.txt` } })).id);
      if (n === 0) await api.accept({ id: ids[0], override: 'Seen.' });
    }
    const { parts } = await api.diskUse();
    expect(parts.find(({ name }) => name === 'snapshots').bytes).toBeLessThan(14 * 1.2e6);
    expect(parts.find(({ name }) => name === 'scratches').bytes).toBeLessThan(8 * 1.2e6);

    await api.cleanUp();
    const [first, second, third] = ids;
    expect(await api.show({ id: second })).toMatchObject({ freedFiles: ['data/large.bin'] });
    expect((await api.diff({ id: second })).map(({ path }) => path)).toEqual(['src/1.txt']);
    expect(await api.export({ id: second, format: 'markdown' })).toContain('was freed');
    await expect(api.sendBack({ id: second, note: 'More.' })).rejects.toMatchObject({ code: 'files-freed' });
    await api.accept({ id: second, override: 'Seen.' });
    await api.rollback({ id: first });
    expect(read('src/1.txt')).toBe('1\n');
    expect(() => read('src/0.txt')).toThrow('ENOENT');
    const again = await (await api.recheck({ id: third })).done;
    expect(again).toMatchObject({ problem: null, freedFiles: [], files: [{ path: 'src/2.txt' }] });
  },
);

test.each([
  ['one file', 'cat /dev/urandom > junk'],
  ['many files', 'n=0; while head -c 3000000 /dev/urandom > junk$n; do n=$((n+1)); done'],
])('after an agent fills the state disk with %s, a rollback works, and clean-up frees the rest', (_, fill) => {
  const { root, home, folder, git } = repository({ 'large.bin': randomBytes(3e6) });
  mkdirSync(home);
  const script = `
    cs() { "$NODE" "$CLI" "$@" --json 2>/dev/null; }
    id() { grep -m1 -o '"id": *"[a-z0-9]*"' | head -1 | cut -d'"' -f4; }
    run() { cs run Edit --no-model --no-checks --agent-command "$1"; }
    first=$(run 'echo more >> large.bin' | id)
    cs accept $first --override Seen >/dev/null
    run "$FILL" >/dev/null
    second=$(cs list | id)
    cat /dev/zero > "$COUNTERSIGN_HOME/other" 2>/dev/null
    cs rollback $first | grep -m1 -o '"state": *"[a-z-]*"\\|"message".*'
    cs reject $second | grep -m1 -o '"state": *"[a-z-]*"\\|"message".*'
    rm "$COUNTERSIGN_HOME/other"
    cs disk --clean >/dev/null
    du -sm "$COUNTERSIGN_HOME" | cut -f1`;
  const env = { PATH: process.env.PATH, HOME: join(folder, 'user'), COUNTERSIGN_HOME: home, FILL: fill };
  Object.assign(env, { NODE: process.env.COUNTERSIGN_TEST_NODE ?? process.execPath, CLI: join(ASSETS, 'cli.js') });
  const small = ['--dev-bind', '/', '/', '--size', String(120 * 2 ** 20), '--tmpfs', home];
  const output = execFileSync('bwrap', [...small, 'sh', '-c', script], { cwd: root, env, encoding: 'utf8' });
  const [rolledBack, rejected, megabytes] = output.trim().split('\n');
  expect([rolledBack, rejected], output).toEqual([
    expect.stringContaining('rolled-back'),
    expect.stringContaining('rejected'),
  ]);
  expect([git('status', '--porcelain'), Number(megabytes) < 45], output).toEqual(['', true]);
});
