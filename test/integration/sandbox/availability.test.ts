import { chmodSync, cpSync, existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { examineSandbox } from '../../../src/sandbox/doctor.ts';
import { ASSETS, temporaryFolder, writeFiles } from '../../fixtures/repository.ts';
import { removeBubblewrap, sandboxed, setEnvironment } from '../../fixtures/sandbox.ts';
import { replaceBubblewrap, WITHOUT_OVERLAYS } from '../../fixtures/ways.ts';

function copyOfAssets() {
  const assets = join(temporaryFolder(), 'user', 'extension');
  for (const name of ['sandbox-host.js', 'seccomp', 'srt-proxy-agent.jar']) {
    cpSync(join(ASSETS, name), join(assets, name), { recursive: true });
  }
  return assets;
}

const failing = (diagnoses) => diagnoses.filter(({ ok }) => !ok).map(({ name }) => name);
const REFUSE = 'echo "bwrap: No permissions to create new namespace" >&2; exit 1';

test('the doctor passes a working sandbox, even with the temp folder in the home folder', async () => {
  const home = temporaryFolder();
  // Another proxy setting calls for a new host process, rather than one kept from an earlier test.
  setEnvironment({ HOME: home, TMPDIR: home, NO_PROXY: 'new.example' });
  const diagnoses = await examineSandbox(ASSETS);
  expect(failing(diagnoses)).toEqual([]);
  expect(diagnoses.map(({ name }) => name)).toEqual(expect.arrayContaining(['Sandbox reads', 'Sandbox network']));
});

test('the doctor catches a sandbox that starts but guards nothing', async () => {
  replaceBubblewrap(`args=()
    while (( $# )); do case $1 in
      --) args+=(--bind /tmp /tmp --) ;;
      *) args+=("$1") ;;
    esac; shift; done
    exec "$real" "\${args[@]}"`);
  expect(failing(await examineSandbox(ASSETS))).toEqual(['Sandbox writes', 'Sandbox reads']);
});

test('without bubblewrap, the status and the doctor say what to install', async () => {
  removeBubblewrap();
  const { sandbox } = await sandboxed();
  expect(sandbox.status).toEqual({ sandboxed: false, reason: expect.stringContaining('apt install bubblewrap`') });
  expect(await examineSandbox(ASSETS)).toMatchObject([
    { name: 'Sandbox', ok: false, detail: 'bubblewrap is not installed.', fix: expect.stringContaining('install') },
    { name: 'Shell', ok: true },
  ]);
});

test('where bubblewrap is refused, the status quotes it and commands run without', async () => {
  replaceBubblewrap(REFUSE);
  const { sandbox, run } = await sandboxed();
  expect(sandbox.status).toEqual({
    sandboxed: false,
    reason: expect.stringMatching(/No permissions.*namespaces/),
  });
  expect(await run('echo ran')).toMatchObject({ output: 'ran\n', sandboxed: false });
});

test('a socat that does not run is named, and one that is only slow is no reason to go without a sandbox', async () => {
  const [broken, slow] = ['echo "no libwrap" >&2; exit 127', '[ "$1" = -V ] || sleep 30'].map((script) => {
    const bin = temporaryFolder();
    writeFiles(bin, { socat: `#!/bin/sh\n${script}\n` });
    chmodSync(join(bin, 'socat'), 0o755);
    return `${bin}:${process.env.PATH}`;
  });
  setEnvironment({ PATH: broken });
  expect((await sandboxed()).sandbox.status.reason).toBe('socat does not run: no libwrap. Install socat again.');
  setEnvironment({ PATH: slow });
  await expect(sandboxed()).rejects.toMatchObject({ code: 'sandbox-broken' });
});

test.for([
  "Can't mkdir /newroot/tmp: No space left on device",
  'Creating new namespace failed: Resource temporarily unavailable',
  "Can't open source /usr: Too many open files",
  "Can't fork for pid 1: Cannot allocate memory",
])('a passing shortage is no reason to go without a sandbox: %s', async (fault) => {
  replaceBubblewrap(`echo "bwrap: ${fault}" >&2; exit 1`);
  await expect(sandboxed()).rejects.toMatchObject({ code: 'sandbox-broken', message: expect.stringContaining(fault) });
});

test.for(['No space left on device', 'nesting depth or /proc/sys/user/max_*_namespaces exceeded (ENOSPC)'])(
  'namespaces that are turned off are not taken for a full disk: %s',
  async (fault) => {
    replaceBubblewrap(`echo "bwrap: Creating new namespace failed: ${fault}" >&2; exit 1`);
    expect((await sandboxed()).sandbox.status).toEqual({ sandboxed: false, reason: expect.stringContaining(fault) });
  },
);

test('a disk that is full when the trial command writes is named, and is no reason to go without a sandbox', async () => {
  replaceBubblewrap(`for arg; do
      [[ $arg == --overlay ]] && exit 1
      [[ $arg == */probe/dir ]] && ln -sf /dev/full "$arg/file"
    done
    exec "$real" "$@"`);
  await expect(sandboxed()).rejects.toMatchObject({ code: 'sandbox-broken' });
  expect(await examineSandbox(ASSETS)).toMatchObject([
    { ok: false, detail: expect.stringContaining('No space left'), fix: expect.stringContaining('Free some') },
  ]);
});

test('a bubblewrap without overlays still sandboxes, with caches read-only', async () => {
  replaceBubblewrap(WITHOUT_OVERLAYS);
  const { sandbox, run, user } = await sandboxed({ home: { 'go/pkg/module': 'cached\n' } });

  const { output } = await run('cat ~/go/pkg/module; touch ~/go/pkg/new; mkdir "$GOCACHE" && echo has a cache');

  expect([sandbox.status.sandboxed, sandbox.canOverlay]).toEqual([true, false]);
  expect(output).toMatch(/^cached\n.*Read-only.*\nhas a cache\n$/);
  expect(existsSync(join(user, 'go/pkg/new'))).toBe(false);
});

test('a sandbox that breaks in the middle of a task is an error, and the command does not run', async () => {
  const bin = replaceBubblewrap(`[ -e "$0.broken" ] && { ${REFUSE}; }; exec "$real" "$@"`);
  const { run, place } = await sandboxed();
  expect(await run('exit 1')).toMatchObject({ exitCode: 1, sandboxed: true });

  writeFiles(bin, { 'bwrap.broken': '' });
  await expect(run('touch ran')).rejects.toMatchObject({
    code: 'sandbox-broken',
    message: expect.stringContaining('No permissions'),
  });
  rmSync(join(bin, 'bwrap'));
  await expect(run('touch ran')).rejects.toMatchObject({ code: 'sandbox-broken' });
  expect(existsSync(join(place.dir, 'ran'))).toBe(false);
});

test('it works when installed in the home folder by a tool that drops file modes', async () => {
  const assets = copyOfAssets();
  chmodSync(join(assets, 'seccomp', process.arch, 'apply-seccomp'), 0o644);
  const { run } = await sandboxed({ assets, folder: join(assets, '../..') });
  expect(await run('echo ran')).toMatchObject({ output: 'ran\n', sandboxed: true });
});

test('a damaged installation is named, and never passes for a sandbox', async () => {
  const assets = copyOfAssets();
  writeFiles(assets, { 'sandbox-host.js': 'throw new Error("damaged")' });
  await expect(sandboxed({ assets })).rejects.toMatchObject({ code: 'sandbox-broken' });

  writeFiles(assets, { seccomp: null });
  const { sandbox } = await sandboxed({ assets });
  expect(sandbox.status).toEqual({ sandboxed: false, reason: expect.stringContaining('apply-seccomp is missing') });

  writeFiles(assets, { 'sandbox-host.js': null });
  expect(await examineSandbox(assets)).toMatchObject([{ ok: false, detail: expect.stringContaining('is missing') }]);
});
