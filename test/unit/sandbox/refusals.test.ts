// The faults are bubblewrap's and sandbox-runtime's own words on those systems.
import { expect, test } from 'vitest';
import { bubblewrapFix } from '../../../src/sandbox/refusals.ts';
import { SandboxBroken } from '../../../src/sandbox/run.ts';

const LOOPBACK = 'bwrap: loopback: Failed RTM_NEWADDR: Operation not permitted';
const UID_MAP = 'bwrap: setting up uid map: Permission denied';
const NAMESPACE = 'bwrap: No permissions to create new namespace';
const RESTRICTED = { '/proc/sys/kernel/apparmor_restrict_unprivileged_userns': '1' };
const PROFILE = /profile countersign-bwrap "\/usr\/bin\/bwrap" flags=\(unconfined\) \{ userns, \}.*\n.*--replace/;

test.each([
  ['Ubuntu 24.04', UID_MAP, RESTRICTED, PROFILE],
  ['Ubuntu 24.04, by its fault alone', LOOPBACK, {}, PROFILE],
  [
    'Ubuntu 26.04',
    NAMESPACE,
    { '/etc/apparmor.d/bwrap-userns-restrict': '' },
    /--remove \S+bwrap-userns-restrict[^]*--replace/,
  ],
  [
    'Docker on Ubuntu',
    NAMESPACE,
    { ...RESTRICTED, '/.dockerenv': '' },
    /"runArgs": \["--security-opt=seccomp=unconfined"/,
  ],
  [
    'Podman',
    "bwrap: Can't mount proc on /newroot/proc",
    { '/run/.containerenv': '' },
    /podman run --security-opt=unmask=ALL/,
  ],
  [
    'a hardened kernel',
    NAMESPACE,
    { '/proc/sys/user/max_user_namespaces': '0' },
    /echo user.max_user_namespaces=\d+ \| sudo tee/,
  ],
  ['an older Debian', NAMESPACE, { '/proc/sys/kernel/unprivileged_userns_clone': '0' }, /unprivileged_userns_clone=1/],
  ['WSL 1', NAMESPACE, { '/proc/sys/kernel/osrelease': '4.4.0-19041-Microsoft' }, /wsl --set-version \S+ 2/],
  ['anything else', NAMESPACE, {}, /outside any other sandbox/],
])('a refusal on %s comes with what mends it', (_, fault, files, fix) => {
  expect(bubblewrapFix(fault, '/usr/bin/bwrap', { read: (path) => files[path] })).toMatch(fix);
});

test('a socket filter that cannot start names the rule that needs it', () => {
  const fault = 'apply-seccomp: write /proc/self/setgroups (nested userns is capability-restricted): Permission denied';
  expect(new SandboxBroken(fault, true).message).toContain('"unixSockets": false');
});
