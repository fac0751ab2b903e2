import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { CODE_SERVER } from '../setup/programs.mjs';
import { Problem, run } from '../setup/run.mjs';

const START_LIMIT_MS = 120_000;
const STOP_LIMIT_MS = 5000;

const SETTINGS = {
  'workbench.startupEditor': 'none',
  'workbench.secondarySideBar.defaultVisibility': 'hidden',
  'telemetry.telemetryLevel': 'off',
  'chat.disableAIFeatures': true,
  'extensions.autoCheckUpdates': false,
  'extensions.autoUpdate': false,
  'security.workspace.trust.startupPrompt': 'never',
};

/** These would override the address and the password, or hand the folder to another editor. */
const OVERRIDES = /^(PORT|PASSWORD|HASHED_PASSWORD|CODE_SERVER_.*|VSCODE_.*)$/;

/** Starts code-server on loopback with all its state in `profile`. `restricted` leaves Workspace Trust on. */
export async function startCodeServer({
  profile,
  env,
  extensions,
  vsixes = [],
  settings = {},
  password,
  restricted = false,
}) {
  const config = join(profile, 'config.yaml');
  mkdirSync(join(profile, 'data/User'), { recursive: true });
  writeFileSync(join(profile, 'data/User/settings.json'), JSON.stringify({ ...SETTINGS, ...settings }));
  // This is a remote window, which takes an endpoint or a model only from the machine's settings.
  const ours = Object.entries(settings).filter(([name]) => name.startsWith('countersign.'));
  mkdirSync(join(profile, 'data/Machine'), { recursive: true });
  if (ours.length > 0)
    writeFileSync(join(profile, 'data/Machine/settings.json'), JSON.stringify(Object.fromEntries(ours)));
  writeFileSync(config, JSON.stringify(password ? { auth: 'password', password } : { auth: 'none' }), { mode: 0o600 });
  const args = [CODE_SERVER.entry, '--config', config, '--user-data-dir', join(profile, 'data')];
  args.push('--extensions-dir', extensions ?? join(profile, 'extensions'));
  const serverEnv = {
    ...Object.fromEntries(Object.entries(env).filter(([name]) => !OVERRIDES.test(name))),
    EXTENSIONS_GALLERY: '{}',
    // Without it the login shell's environment replaces this one.
    VSCODE_CLI: '1',
  };
  if (vsixes.length > 0) {
    const installs = vsixes.flatMap((vsix) => ['--install-extension', vsix]);
    const name = 'Installing the extension';
    await run(CODE_SERVER.node, [...args, ...installs], { env: serverEnv, capture: true, name });
  }
  args.push('--bind-addr', '127.0.0.1:0', '--ignore-last-opened');
  args.push('--disable-telemetry', '--disable-update-check', '--disable-proxy');
  if (!restricted) args.push('--disable-workspace-trust');
  // A process group of its own lets `stop` end the extension hosts too, and nothing else.
  const server = spawn(CODE_SERVER.node, args, { env: serverEnv, detached: true, stdio: ['ignore', 'pipe', 'pipe'] });
  const ended = once(server, 'exit');
  const signalGroup = (signal) => {
    try {
      process.kill(-server.pid, signal);
    } catch {
      // The group has already ended.
    }
  };
  const kill = () => signalGroup('SIGKILL');
  process.once('exit', kill);
  async function stop() {
    signalGroup('SIGTERM');
    const timer = setTimeout(kill, STOP_LIMIT_MS);
    await ended;
    clearTimeout(timer);
    kill();
    process.off('exit', kill);
  }

  let log = '';
  const listening = new Promise((resolve) => {
    for (const stream of [server.stdout, server.stderr]) {
      stream.setEncoding('utf8').on('data', (text) => {
        log = (log + text).slice(-100_000);
        const address = /listening on (http:\/\/[\d.:]+)\//.exec(log);
        if (address) resolve(address[1]);
      });
    }
  });
  const timer = setTimeout(kill, START_LIMIT_MS);
  const origin = await Promise.race([listening, ended.then(() => undefined)]).finally(() => clearTimeout(timer));
  if (!origin) {
    await stop();
    throw new Problem(`${log}code-server did not start. Remove .tools to have it installed again.`);
  }
  const urlOf = (path) =>
    `${origin}/?${path.endsWith('.code-workspace') ? 'workspace' : 'folder'}=${encodeURIComponent(path)}`;
  return { origin, urlOf, ended, stop, log: () => log };
}
