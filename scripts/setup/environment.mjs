import { delimiter, dirname, join } from 'node:path';
import { ROOT } from './paths.mjs';
import { NODE, SANDBOX_BIN } from './programs.mjs';
import { TOOLCHAIN_BIN } from './toolchains.mjs';

const ALLOWED = [
  // The session and its terminal
  'HOME USER LOGNAME SHELL TMPDIR TZ LANG LC_ALL LC_CTYPE TERM COLORTERM NO_COLOR FORCE_COLOR CI',
  'DISPLAY WAYLAND_DISPLAY XAUTHORITY XDG_RUNTIME_DIR DBUS_SESSION_BUS_ADDRESS',
  'SystemRoot SystemDrive ComSpec PATHEXT TEMP TMP USERPROFILE APPDATA LOCALAPPDATA',
  // The toolchains of the projects that tests build
  'PYENV_ROOT PYENV_VERSION JAVA_HOME GOROOT GOPATH GOPROXY CARGO_HOME RUSTUP_HOME PIP_INDEX_URL',
  // The way to package registries. No test has Node reach one, and NODE_EXTRA_CA_CERTS triples its time to start.
  'HTTP_PROXY HTTPS_PROXY NO_PROXY http_proxy https_proxy no_proxy',
  'SSL_CERT_FILE SSL_CERT_DIR PIP_CERT',
  'COUNTERSIGN_TEST_NODE COUNTERSIGN_TEST_CHROMIUM COUNTERSIGN_TEST_AGENTS',
].flatMap((names) => names.split(' '));

/** The tools' Node comes last: conda-forge's has no start-up snapshot, and takes several times as long to start. */
export const toolPath = () =>
  [SANDBOX_BIN, join(ROOT, 'node_modules/.bin'), TOOLCHAIN_BIN, process.env.PATH, dirname(NODE)].join(delimiter);

/** Only named variables pass, so no test can reach a real model with the developer's key. */
export function cleanEnvironment(more = {}) {
  const kept = ALLOWED.filter((name) => name in process.env).map((name) => [name, process.env[name]]);
  return { ...Object.fromEntries(kept), PATH: toolPath(), ...more };
}
