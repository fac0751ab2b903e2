import { which } from './paths.mjs';
import { run, say } from './run.mjs';

const OPTIONS = { capture: true, env: { ...process.env, DEBIAN_FRONTEND: 'noninteractive' } };

/** apt-get holds a lock, so each install waits for the one before. */
let last;

/** Does nothing unless this is run as root on a system with apt-get. */
export async function installWithApt(packages) {
  if (packages.length === 0 || process.getuid?.() !== 0 || !which('apt-get')) return;
  say(`Installing the system's ${packages.join(', ')} with apt-get, since this is run as root.`);
  // One unreachable source fails the update, though the lists that hold the packages may have arrived.
  last ??= run('apt-get', ['update'], OPTIONS).catch((error) => say(error.message));
  const install = last.then(() =>
    run('apt-get', ['install', '--yes', '--no-install-recommends', ...packages], OPTIONS),
  );
  last = install.catch(() => undefined);
  await install;
}
