import { existsSync, readdirSync, readFileSync, realpathSync } from 'node:fs';
import { homedir, userInfo } from 'node:os';
import { basename, delimiter, dirname, isAbsolute, join, sep } from 'node:path';
import { TOOLCHAIN_VARIABLES, URL_WITH_LOGIN } from './environment.ts';
import { isProgram, searchPath } from './shell.ts';

/**
 * What a sandbox shows of the user's files. No list could name every credential in a home folder, so the whole
 * folder is hidden, and toolchains and package caches are opened again.
 */
export interface UserFiles {
  hidden: string[];
  readable: string[];
  /** Readable too, and copy-on-write where the sandbox can overlay. */
  caches: string[];
  /** Symbolic links that are hidden with the home folder, and that lead to something readable. */
  links: { path: string; target: string }[];
}

const paths = (text: string) => text.trim().split(/\s+/);

const TOOLCHAINS = paths(`
  .nvm .volta .fnm .nodenv .bun/bin .deno/bin .yarn/berry/cache .local/share/fnm .local/share/pnpm .cache/node
  .cache/node-gyp .cache/yarn .cache/ms-playwright .cache/puppeteer .cache/Cypress
  .pyenv .virtualenvs .conda/envs .local/lib .local/pipx .local/share/pipx .local/share/uv/python .local/share/uv/tools
  .local/share/virtualenvs .local/share/pypoetry .cache/pypoetry/virtualenvs
  .rustup .cargo/bin go/bin sdk .sdkman/candidates .jdks .m2/wrapper .gradle/jdks .nuget/packages
  .rbenv .rvm .gem/ruby .local/share/gem/ruby .asdf .local/share/mise .nix-profile
  .tool-versions .python-version .nvmrc
  Library/Python Library/Java Library/pnpm Library/Caches/ms-playwright Library/Caches/pypoetry/virtualenvs`);

const CACHES = paths(`
  .npm/_cacache .npm/_npx .cache/pip .cache/uv .cache/go-build go/pkg .cargo/registry .cargo/git
  .m2/repository .gradle/caches .gradle/wrapper`);

/** These name mirrors and toolchain versions. Each is opened only if it holds no login. */
const SETTINGS = paths(`
  .npmrc .yarnrc .yarnrc.yml .config/pip/pip.conf .pip/pip.conf .config/uv/uv.toml .config/go/env
  .cargo/config.toml .cargo/config .m2/settings.xml .m2/toolchains.xml .config/mise/config.toml`);
const LOGIN = /auth|token|passw|passphrase|secret|credential|key|header/i;

/** Named one by one for when a link or a variable leads out of the home folder. */
const CREDENTIALS = paths(`
  .ssh .gnupg .aws .azure .kube .docker .config .netrc .git-credentials .pgpass .pypirc
  .cargo/credentials .cargo/credentials.toml .m2/settings-security.xml .gradle/gradle.properties`);
const CREDENTIAL_VARIABLES = paths(`
  XDG_CONFIG_HOME GNUPGHOME NETRC KUBECONFIG DOCKER_CONFIG GH_CONFIG_DIR PGPASSFILE CLOUDSDK_CONFIG AZURE_CONFIG_DIR
  GOOGLE_APPLICATION_CREDENTIALS AWS_SHARED_CREDENTIALS_FILE AWS_WEB_IDENTITY_TOKEN_FILE`);
/** Container secrets, and the Windows profiles that WSL mounts. */
const SYSTEM_CREDENTIALS = ['/run/secrets', '/var/run/secrets', '/mnt/c/Users'];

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

/** A folder of programs, or the installation around it when that has libraries for them. */
export function installationOf(programs: string, homes = homeFolders()): string {
  const parent = dirname(programs);
  const shared = homes.includes(parent) || basename(parent) === '.local';
  const hasLibraries = ['lib', 'libexec'].some((name) => existsSync(join(parent, name)));
  return basename(programs) === 'bin' && hasLibraries && !shared ? parent : programs;
}

/** The programs that links in a folder lead to. */
function linkedPrograms(folder: string): string[] {
  return attempt(() => readdirSync(folder, { withFileTypes: true }))
    .flat()
    .filter((entry) => entry.isSymbolicLink())
    .flatMap((entry) => real(join(folder, entry.name)))
    .filter(isProgram);
}

/** Java and ssh take the home folder from the account, whatever HOME says. */
function homeFolders(): string[] {
  const spelled = [homedir(), ...attempt(() => userInfo().homedir)];
  return unique([...spelled, ...spelled.flatMap(real)]).filter((home) => isAbsolute(home) && home !== sep);
}

/** `unreadable` stays closed even where PATH leads into it. */
export function userFiles(unreadable: string[]): UserFiles {
  const homes = homeFolders();
  const inHome = (path: string) => homes.some((home) => isWithin(path, home));
  const closed = unreadable.flatMap(real).filter((folder) => !homes.some((home) => isWithin(home, folder)));
  const mayOpen = (path: string) =>
    !closed.some((folder) => isWithin(path, folder)) && !homes.some((home) => isWithin(home, path));

  const credentials = [
    ...below(homes, CREDENTIALS),
    ...CREDENTIAL_VARIABLES.flatMap(named),
    ...below(named('CARGO_HOME'), ['credentials', 'credentials.toml']),
    ...below(named('GRADLE_USER_HOME'), ['gradle.properties']),
    ...below(named('XDG_RUNTIME_DIR'), ['containers']),
    ...SYSTEM_CREDENTIALS,
  ];
  const programs = searchPath().filter(inHome);
  const readable = [
    ...below(homes, TOOLCHAINS),
    ...below(homes, SETTINGS).filter(holdsNoLogin),
    ...TOOLCHAIN_VARIABLES.flatMap(named),
    ...below(named('CARGO_HOME'), ['bin']),
    ...programs.map((folder) => installationOf(folder, homes)),
    ...programs.filter((folder) => installationOf(folder, homes) === folder).flatMap(linkedPrograms),
    ...named('COUNTERSIGN_SANDBOX_READ'),
  ];
  const caches = [
    ...below(homes, CACHES),
    ...below(named('CARGO_HOME'), ['registry', 'git']),
    ...below(named('GOPATH'), ['pkg']),
    ...['GOMODCACHE', 'GOCACHE'].flatMap(named),
  ];

  const resolved = (list: string[]) => unique(list.flatMap(real)).filter(mayOpen);
  const outermost = (list: string[]) => list.filter((path) => !list.some((at) => at !== path && isWithin(path, at)));
  return {
    hidden: unique([...homes, ...unreadable, ...credentials].flatMap(real)),
    readable: outermost(resolved(readable)),
    caches: outermost(resolved(caches)),
    links: unique([...readable, ...caches])
      .filter(inHome)
      .flatMap((path) => resolved([path]).map((target) => ({ path, target })))
      .filter(({ path, target }) => path !== target),
  };
}
