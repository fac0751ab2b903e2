import { mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { parse as parseJson } from 'jsonc-parser';
import { parse as parseToml } from 'smol-toml';
import { expect, test, vi } from 'vitest';
import { refreshLauncher } from '../../../src/connect/install/launcher.ts';
import { findProgram } from '../../../src/sandbox/shell.ts';
import { ASSETS } from '../../fixtures/repository.ts';
import { connected, NO_TESTS } from '../../fixtures/turns.ts';

const HOSTS = ['claude', 'codex', 'gemini', 'cursor', 'copilot'];
const THEIRS = { hooks: [{ type: 'command', command: 'say done' }] };
const OWN = {
  '.claude/settings.json': `\uFEFF{\r\n\t// Mine\r\n\t"hooks": {"Stop": [${JSON.stringify(THEIRS)}]},\r\n\t"model": "opus"\r\n}`,
  '.codex/config.toml': '# Mine\nmodel = "gpt"\n\n[mcp_servers.docs]\ncommand = "docs"',
  '.gemini/settings.json': '',
  '.vscode/mcp.json': '{"servers":{},}',
};
const everything = (root) =>
  readdirSync(root, { recursive: true, withFileTypes: true })
    .map((entry) => [join(entry.parentPath, entry.name), entry.isFile()])
    .filter(([path]) => !path.includes('/.git/'))
    .map(([path, isFile]) => [path, isFile && readFileSync(path, 'latin1')]);

test('every host is connected beside the settings that it has, again with no change, and removed without a trace', async () => {
  const { cli, root, read } = await connected(OWN);
  const before = everything(root);
  expect((await cli(['connect', 'claude', '--dry-run'])).stdout).toMatch(
    /\.claude\/settings\.json \(changed\)[^]*hook stop --host claude/,
  );
  expect(everything(root)).toEqual(before);

  for (const host of HOSTS) expect((await cli(['connect', host, '--json'])).json.files).not.toEqual([]);
  const claude = read('.claude/settings.json');
  expect(claude).toMatch(/^\uFEFF\{\r\n\t\/\/ Mine/);
  expect(parseJson(claude.slice(1))).toMatchObject({
    model: 'opus',
    hooks: { Stop: [THEIRS, { hooks: [{ timeout: 600 }] }] },
  });
  expect(Object.keys(parseToml(read('.codex/config.toml')).mcp_servers)).toEqual(['docs', 'countersign']);
  expect(JSON.parse(read('.gemini/settings.json')).hooks.AfterAgent[0].hooks[0].timeout).toBe(600_000);
  expect(JSON.parse(read('.cursor/hooks.json'))).toMatchObject({ version: 1, hooks: { stop: [{ timeout: 600 }] } });
  expect(JSON.parse(read('.github/hooks/countersign.json')).hooks.Stop).toMatchObject([
    { type: 'command', timeout: 600 },
  ]);

  for (const host of HOSTS) expect((await cli(['connect', host, '--json'])).json.files).toEqual([]);
  for (const host of HOSTS) await cli(['connect', host, '--remove']);
  expect(everything(root)).toEqual(before);
});

test('removal keeps what was edited since, and settings that cannot be read are left alone', async () => {
  const { cli, read, write, root } = await connected();
  for (const host of ['claude', 'codex']) await cli(['connect', host]);
  const settings = JSON.parse(read('.claude/settings.json'));
  settings.hooks.Stop[0].hooks.push(...THEIRS.hooks);
  write({
    '.claude/settings.json': JSON.stringify(settings),
    '.codex/config.toml': `${read('.codex/config.toml')}\n# Later\n[tui]\ntheme = "dark"\n`,
  });
  for (const host of ['claude', 'codex']) await cli(['connect', host, '--remove']);
  expect(JSON.parse(read('.claude/settings.json'))).toEqual({ hooks: { Stop: [THEIRS] } });
  expect(read('.codex/config.toml').trim()).toBe('# Later\n[tui]\ntheme = "dark"');

  for (const text of ['{ "mcpServers": ', '[]', '{ "mcpServers": [] }']) {
    write({ '.mcp.json': text });
    const before = everything(root);
    expect(await cli(['connect', 'claude'])).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(/^\.mcp\.json .*Nothing was written/),
    });
    expect(everything(root)).toEqual(before);
  }
});

test('connecting says when no test can run, and the doctor when the hooks are switched off', async () => {
  const { cli, folder } = await connected({ '.claude/settings.local.json': '{ "disableAllHooks": true }' });
  const bin = join(folder, 'only-git');
  mkdirSync(bin);
  symlinkSync(findProgram('git'), join(bin, 'git'));
  const { stdout } = await cli(['connect', 'claude'], { env: { PATH: bin } });
  expect(stdout).toContain(process.platform === 'linux' ? 'its tests cannot run yet' : 'is connected');
  const { checks } = (await cli(['doctor', '--json'])).json;
  expect(checks.find(({ name }) => name === 'Claude Code')).toMatchObject({
    ok: false,
    fix: expect.stringContaining('disableAllHooks'),
  });
});

test('the hook that is written works with no command on PATH, after an update, and for someone without Countersign', async () => {
  const { cli, read, runHook, root, folder, home, write, tasks } = await connected(NO_TESTS);
  await cli(['connect', 'cursor']);
  const { beforeSubmitPrompt, stop } = JSON.parse(read('.cursor/hooks.json')).hooks;
  const fire = ([{ command }]) =>
    runHook(['/bin/sh', '-c', command], { conversation_id: 'c', workspace_roots: [root] }, { COUNTERSIGN_HOME: '' });

  // The new version is in another folder, and the old one is gone.
  const [older, newer] = ['extension 1', "extension's 2"].map((name) => join(folder, name));
  vi.stubEnv('COUNTERSIGN_HOME', home);
  rmSync(join(home, 'bin/programs.json'));
  for (const assets of [older, newer]) {
    symlinkSync(ASSETS, assets);
    await refreshLauncher(assets);
  }
  vi.unstubAllEnvs();
  rmSync(older);
  await fire(beforeSubmitPrompt);
  write({ 'new.txt': '' });
  await fire(stop);
  expect(await tasks()).toHaveLength(1);
  const { checks } = (await cli(['doctor', '--json'])).json;
  expect(checks.find(({ name }) => name === 'Cursor').detail).toMatch(
    /^Connected\. The start hook last fired at .* the stop hook last fired/,
  );

  rmSync(newer);
  expect((await fire(stop)).systemMessage).toContain('connect again');
  rmSync(join(home, 'bin'), { recursive: true });
  expect(await fire(stop)).toEqual({});
});
