import { delimiter } from 'node:path';
import { Failure } from '../record/failure.ts';
import type { CommandRequest } from './command.ts';
import { searchPath } from './shell.ts';
import { SETTING_VARIABLES, TOOLCHAIN_VARIABLES } from './toolchains.ts';

const names = (text: string) => text.trim().split(/\s+/);

const INHERITED = new Set([
  ...TOOLCHAIN_VARIABLES,
  ...SETTING_VARIABLES,
  ...names('HOME USER LOGNAME SHELL LANG LANGUAGE TZ CI'),
  // Windows programs do not start without these.
  ...names(`
    SYSTEMROOT SYSTEMDRIVE WINDIR COMSPEC PATHEXT OS USERNAME USERPROFILE HOMEDRIVE HOMEPATH APPDATA LOCALAPPDATA
    PROGRAMDATA PROGRAMFILES PROGRAMFILES(X86) PROGRAMW6432 PROCESSOR_ARCHITECTURE NUMBER_OF_PROCESSORS`),
]);

/** Nobody is there to answer a prompt or page through output. CI is not set, since tests skip themselves on it. */
const UNATTENDED = {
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
  temp = place.temp,
): Record<string, string> {
  const given = { ...place.env, ...env };
  checkVariables(given);
  return {
    ...withoutLogins({ ...inherited((name) => INHERITED.has(name) || name.startsWith('LC_')), ...defaults }),
    ...UNATTENDED,
    TMPDIR: temp,
    TMP: temp,
    TEMP: temp,
    // pnpm keeps its locks there, and does not start without them.
    XDG_RUNTIME_DIR: temp,
    ...given,
    PATH: [...place.pathPrefix, ...(given.PATH === undefined ? searchPath() : [given.PATH])].join(delimiter),
  };
}
