import { existsSync, readdirSync, readFileSync, readlinkSync, realpathSync } from 'node:fs';
import { homedir, userInfo } from 'node:os';
import { basename, delimiter, dirname, isAbsolute, join, resolve, sep } from 'node:path';
import { URL_WITH_LOGIN } from './environment.ts';
import { isProgram, searchPath } from './shell.ts';
import {
  BELOW_VARIABLES,
  CACHES,
  CREDENTIAL_VARIABLES,
  CREDENTIALS,
  PRIVATE_IN_SYSTEM,
  PRIVATE_ON_MACOS,
  SETTINGS,
  SYSTEM,
  TOOLCHAIN_VARIABLES,
  TOOLCHAINS,
} from './toolchains.ts';
import { platform } from '../base/platform.ts';

/**
 * What a sandbox shows beside the system. No list could name every credential on a machine, so nothing is shown but
 * toolchains and package caches.
 */
export interface UserFiles {
  homes: string[];
  /** Closed even inside something that is shown. */
  hidden: string[];
  readable: string[];
  /** Readable too, and copy-on-write where the sandbox can overlay. */
  caches: string[];
  /** Other names of what is readable. */
  links: { path: string; target: string }[];
}

const LOGIN = /auth|token|passw|passphrase|secret|credential|key|header/i;

export function isWithin(path: string, folder: string): boolean {
  return path === folder || path.startsWith(folder.endsWith(sep) ? folder : folder + sep);
}

function attempt<T>(read: () => T): T[] {
  try {
    return [read()];
  } catch {
    return [];
  }
}

const real = (path: string) => (existsSync(path) ? attempt(() => realpathSync.native(path)) : []);
const unique = (list: string[]) => [...new Set(list)];
const named = (variable: string) => (process.env[variable] ?? '').split(delimiter).filter((path) => isAbsolute(path));
const below = (folders: string[], names: string[]) => folders.flatMap((at) => names.map((name) => join(at, name)));

function holdsNoLogin(file: string): boolean {
  return attempt(() => readFileSync(file, 'utf8')).some((text) => !LOGIN.test(text) && !URL_WITH_LOGIN.test(text));
}

const isSystem = (path: string) => SYSTEM.some((folder) => isWithin(path, folder));

/** A folder of programs, or the installation around it when they need that. */
export function installationOf(programs: string, homes = homeFolders()): string {
  const parent = dirname(programs);
  if (homes.includes(parent) || basename(parent) === '.local' || dirname(dirname(parent)) === dirname(parent))
    return programs;
  const has = (...names: string[]) => names.some((name) => existsSync(join(parent, name)));
  const belongs = { bin: has('lib', 'libexec'), shims: has('versions', 'installs'), '.bin': true }[basename(programs)];
  return belongs ? parent : programs;
}

/** A program with what it loads: its packages, its installation, or its vendor's folder. */
function surroundingsOf(program: string, homes: string[]): string {
  const installation = installationOf(dirname(program), homes);
  const packages = /^.*?\/node_modules(?=\/)/.exec(program)?.[0];
  if (packages ?? installation !== dirname(program)) return packages ?? installation;
  return /^\/opt\/[^/]+(?=\/)/.exec(program)?.[0] ?? program;
}

/** Each name that a link passes on its way to a file, the file's included. */
function hopsOf(link: string, left = 8): string[] {
  const [next] = left > 0 ? attempt(() => resolve(realpathSync.native(dirname(link)), readlinkSync(link))) : [];
  return next === undefined ? [] : [next, ...hopsOf(next, left - 1)];
}

/** What the links in a folder of programs need, outside the system's folders. */
function linkedPrograms(folder: string, homes = homeFolders()): string[] {
  return attempt(() => readdirSync(folder, { withFileTypes: true }))
    .flat()
    .filter((entry) => entry.isSymbolicLink())
    .map((entry) => join(folder, entry.name))
    .flatMap((link) =>
      real(link)
        .filter((program) => !isSystem(program) && isProgram(program))
        .flatMap((program) => [surroundingsOf(program, homes), ...hopsOf(link)]),
    );
}

/** Java and ssh take the home folder from the account, whatever HOME says. */
function homeFolders(): string[] {
  const spelled = [homedir(), ...attempt(() => userInfo().homedir)];
  return unique([...spelled, ...spelled.flatMap(real)]).filter((home) => isAbsolute(home) && home !== sep);
}

function belowNamed(paths: Record<string, string[]>): string[] {
  return Object.entries(paths).flatMap(([variable, names]) => below(named(variable), names));
}

/** `unreadable` stays closed even where PATH leads into it. */
export function userFiles(unreadable: string[]): UserFiles {
  const homes = homeFolders();
  const closed = unreadable.flatMap(real).filter((folder) => !homes.some((home) => isWithin(home, folder)));
  const mayOpen = (path: string) =>
    !closed.some((folder) => isWithin(path, folder)) &&
    ![...homes, '/tmp', '/run', '/var/tmp'].some((own) => isWithin(own, path));

  const credentials = [
    ...below(homes, CREDENTIALS),
    ...CREDENTIAL_VARIABLES.flatMap(named),
    ...belowNamed(BELOW_VARIABLES.credentials),
    ...(platform().sandbox === 'Seatbelt' ? PRIVATE_ON_MACOS : PRIVATE_IN_SYSTEM),
  ];
  const programs = unique(searchPath());
  const linked = unique(programs.flatMap((folder) => linkedPrograms(folder, homes)));
  const readable = [
    ...below(homes, TOOLCHAINS),
    ...below(homes, SETTINGS).filter(holdsNoLogin),
    ...TOOLCHAIN_VARIABLES.flatMap(named),
    ...belowNamed(BELOW_VARIABLES.toolchains),
    ...programs.flatMap((folder) => [folder, ...real(folder).map((path) => installationOf(path, homes))]),
    ...linked,
    // A tool in an environment of its own links to its interpreter.
    ...linked
      .filter((path) => existsSync(join(path, 'pyvenv.cfg')))
      .flatMap((at) => linkedPrograms(join(at, 'bin'), homes)),
    ...named('COUNTERSIGN_SANDBOX_READ'),
  ];
  const caches = [...below(homes, CACHES), ...belowNamed(BELOW_VARIABLES.caches)];

  const resolved = (list: string[]) => unique(list.flatMap(real)).filter(mayOpen);
  const outermost = (list: string[]) => list.filter((path) => !list.some((at) => at !== path && isWithin(path, at)));
  return {
    homes,
    hidden: unique([...homes, ...unreadable, ...credentials].flatMap(real)),
    readable: outermost(resolved(readable)),
    caches: outermost(resolved(caches)),
    links: unique([...readable, ...caches])
      .flatMap((path) => resolved([path]).map((target) => ({ path, target })))
      .filter(({ path, target }) => path !== target),
  };
}
