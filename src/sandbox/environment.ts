import { delimiter } from 'node:path';
import { Failure } from '../record/failure.ts';
import type { CommandRequest } from './command.ts';
import { searchPath } from './shell.ts';

const names = (text: string) => text.trim().split(/\s+/);

/** Each names a toolchain's folder or a list of certificates, which must be readable wherever it lies. */
export const TOOLCHAIN_VARIABLES = names(`
  JAVA_HOME MAVEN_HOME M2_HOME GOROOT RUSTUP_HOME PYENV_ROOT RBENV_ROOT NVM_DIR VOLTA_HOME FNM_DIR PNPM_HOME
  COREPACK_HOME ASDF_DIR ASDF_DATA_DIR MISE_DATA_DIR SDKMAN_DIR CONDA_PREFIX DOTNET_ROOT GEM_HOME ANDROID_HOME
  DEVELOPER_DIR SDKROOT PLAYWRIGHT_BROWSERS_PATH
  SSL_CERT_FILE SSL_CERT_DIR NODE_EXTRA_CA_CERTS REQUESTS_CA_BUNDLE CURL_CA_BUNDLE GIT_SSL_CAINFO PIP_CERT`);

const INHERITED = new Set([
  ...TOOLCHAIN_VARIABLES,
  ...names(`
    HOME USER LOGNAME LANG LANGUAGE TZ
    GOPATH GOMODCACHE GOCACHE GOFLAGS GOPROXY GOSUMDB GOPRIVATE GONOSUMDB GONOPROXY GOTOOLCHAIN CGO_ENABLED
    CARGO_HOME RUSTUP_TOOLCHAIN RUSTFLAGS GRADLE_USER_HOME GEM_PATH PYENV_VERSION RBENV_VERSION
    NPM_CONFIG_REGISTRY COREPACK_NPM_REGISTRY PIP_INDEX_URL UV_DEFAULT_INDEX
    CC CXX CFLAGS CXXFLAGS CPPFLAGS LDFLAGS PKG_CONFIG_PATH LD_LIBRARY_PATH`),
  // Windows programs do not start without these.
  ...names(`
    SYSTEMROOT SYSTEMDRIVE WINDIR COMSPEC PATHEXT OS USERNAME USERPROFILE HOMEDRIVE HOMEPATH APPDATA LOCALAPPDATA
    PROGRAMDATA PROGRAMFILES PROGRAMFILES(X86) PROGRAMW6432 PROCESSOR_ARCHITECTURE NUMBER_OF_PROCESSORS`),
]);

/**
 * Nobody is there to answer a prompt, page through output or leave a watch mode. TERM and NO_COLOR stay unset, as in
 * CI: they change what a project's tests see.
 */
const UNATTENDED = {
  CI: 'true',
  PAGER: 'cat',
  GIT_PAGER: 'cat',
  GIT_EDITOR: 'true',
  GIT_TERMINAL_PROMPT: '0',
  PYTHONUNBUFFERED: '1',
  PIP_NO_INPUT: '1',
  PIP_DISABLE_PIP_VERSION_CHECK: '1',
  COREPACK_ENABLE_DOWNLOAD_PROMPT: '0',
  npm_config_update_notifier: 'false',
};

export const URL_WITH_LOGIN = /:\/\/[^\s/]+@/;
export const VARIABLE_NAME = /^[A-Za-z_]\w*$/;

function inherited(wanted: (upperCaseName: string) => boolean): Record<string, string> {
  return Object.fromEntries(
    Object.entries(process.env).flatMap(([name, value]) =>
      value !== undefined && wanted(name.toUpperCase()) ? [[name, value]] : [],
    ),
  );
}

const withoutLogins = (env: Record<string, string>) =>
  Object.fromEntries(Object.entries(env).filter(([, value]) => !URL_WITH_LOGIN.test(value)));

/** How this machine reaches the network. The sandbox's proxy goes the same way. */
export function proxyVariables(): Record<string, string> {
  return inherited((name) => /^(HTTPS?|NO)_PROXY$/.test(name));
}

function checkVariables(env: Record<string, string>): void {
  for (const [name, value] of Object.entries(env)) {
    if (VARIABLE_NAME.test(name) && !value.includes('\0')) continue;
    const rule = 'A name has only letters, digits and underscores, and a value has no NUL character.';
    throw new Failure('usage', 'bad-variable', `The variable ${JSON.stringify(name)} cannot be set. ${rule}`);
  }
}

/** All that a command sees of the environment. `defaults` give way to what the place and the request set. */
export function environmentOf(
  { place, env }: Pick<CommandRequest, 'place' | 'env'>,
  defaults: Record<string, string>,
): Record<string, string> {
  const given = { ...place.env, ...env };
  checkVariables(given);
  return {
    ...withoutLogins({ ...inherited((name) => INHERITED.has(name) || name.startsWith('LC_')), ...defaults }),
    ...UNATTENDED,
    TMPDIR: place.temp,
    TMP: place.temp,
    TEMP: place.temp,
    // pnpm keeps its locks there, and does not start without them.
    XDG_RUNTIME_DIR: place.temp,
    ...given,
    PATH: [...place.pathPrefix, ...(given.PATH === undefined ? searchPath() : [given.PATH])].join(delimiter),
  };
}
