/** All of the machine that a command is shown, by name. It stands in one file so that it can be audited. */
const names = (text: string) => text.trim().split(/\s+/);

/** Linux's programs, libraries and settings. Nothing here is a usual place for a socket or for somebody's work. */
export const SYSTEM = names(`
  /usr /bin /sbin /lib /lib32 /lib64 /libx32 /etc /sys /snap /var/lib/snapd/snap /nix/store /nix/var/nix/profiles
  /gnu/store /run/current-system /run/opengl-driver /var/lib/gems /var/lib/ca-certificates /var/cache/fontconfig`);

/** In the home folder. */
export const TOOLCHAINS = names(`
  .nvm .volta .fnm .nodenv .bun/bin .deno/bin .local/share/fnm .local/share/pnpm .cache/node
  .cache/node-gyp .cache/yarn .cache/ms-playwright .cache/puppeteer .cache/Cypress
  .pyenv .virtualenvs .conda/envs .local/lib .local/pipx .local/share/pipx .local/share/uv/python .local/share/uv/tools
  .local/share/virtualenvs .local/share/pypoetry .local/share/hatch/env .cache/pypoetry/virtualenvs
  .rustup .cargo/bin go/bin sdk .sdkman/candidates .jdks .m2/wrapper .gradle/jdks .nuget/packages
  .rbenv .rvm .rubies .gem/ruby .local/share/gem/ruby .asdf .local/share/mise .nix-profile
  .tool-versions .python-version .nvmrc .ruby-version
  Library/Python Library/Java Library/pnpm Library/Caches/ms-playwright Library/Caches/pypoetry/virtualenvs
  Library/Caches/Cypress Library/Caches/Yarn Library/Caches/node-gyp`);

/** In the home folder. Tools write to these as they work. */
export const CACHES = names(`
  .npm/_cacache .npm/_npx .bun/install/cache .cache/pip .cache/uv .cache/go-build go/pkg .cargo/registry .cargo/git
  .m2/repository .gradle/caches .gradle/wrapper .yarn/berry/cache
  Library/Caches/pip Library/Caches/go-build`);

/** In the home folder. They name mirrors and toolchain versions, and each is opened only if it holds no login. */
export const SETTINGS = [
  ...['go/env', 'pip/pip.conf'].map((name) => `Library/Application Support/${name}`),
  ...names(`
  .npmrc .yarnrc .yarnrc.yml .bunfig.toml .config/pip/pip.conf .pip/pip.conf .config/uv/uv.toml .config/go/env
  .cargo/config.toml .cargo/config .m2/settings.xml .m2/toolchains.xml .bundle/config .config/mise/config.toml`),
];

/** Each names a toolchain's folder or a list of certificates, which must be readable wherever it lies. */
export const TOOLCHAIN_VARIABLES = names(`
  JAVA_HOME MAVEN_HOME M2_HOME GRADLE_HOME GOROOT RUSTUP_HOME PYENV_ROOT RBENV_ROOT NVM_DIR VOLTA_HOME FNM_DIR PNPM_HOME
  COREPACK_HOME ASDF_DIR ASDF_DATA_DIR MISE_DATA_DIR SDKMAN_DIR CONDA_PREFIX DOTNET_ROOT GEM_HOME GEM_PATH ANDROID_HOME
  DEVELOPER_DIR SDKROOT PLAYWRIGHT_BROWSERS_PATH
  PYTHONPATH NODE_PATH RUBYLIB LD_LIBRARY_PATH LIBRARY_PATH CPATH PKG_CONFIG_PATH CMAKE_PREFIX_PATH
  SSL_CERT_FILE SSL_CERT_DIR NODE_EXTRA_CA_CERTS REQUESTS_CA_BUNDLE CURL_CA_BUNDLE GIT_SSL_CAINFO PIP_CERT`);

/** Each sets up a toolchain, and is no place for a secret. */
export const SETTING_VARIABLES = names(`
  GOPATH GOMODCACHE GOCACHE GOFLAGS GOPROXY GOSUMDB GOPRIVATE GONOSUMDB GONOPROXY GOTOOLCHAIN GOEXPERIMENT CGO_ENABLED
  CARGO_HOME CARGO_INCREMENTAL RUSTUP_TOOLCHAIN RUSTUP_AUTO_INSTALL RUSTFLAGS RUSTDOCFLAGS GRADLE_USER_HOME
  PYENV_VERSION DJANGO_SETTINGS_MODULE RBENV_VERSION BUNDLE_GEMFILE BUNDLE_PATH BUNDLE_WITHOUT NODE_ENV
  NPM_CONFIG_REGISTRY COREPACK_NPM_REGISTRY COREPACK_ENABLE_AUTO_PIN PIP_INDEX_URL UV_DEFAULT_INDEX
  CC CXX CFLAGS CXXFLAGS CPPFLAGS LDFLAGS CMAKE_GENERATOR`);

/** In the home folder. They are named one by one for when a link leads out of it. */
export const CREDENTIALS = names(`
  .ssh .gnupg .aws .azure .kube .docker .config .netrc .git-credentials .pgpass .pypirc
  .cargo/credentials .cargo/credentials.toml .m2/settings-security.xml .gradle/gradle.properties`);

/** What lies in the folder that a variable names, for a toolchain that is kept outside its usual place. */
export const BELOW_VARIABLES: Record<'toolchains' | 'caches' | 'credentials', Record<string, string[]>> = {
  toolchains: { CARGO_HOME: ['bin'] },
  caches: {
    CARGO_HOME: ['registry', 'git'],
    GOPATH: ['pkg'],
    GRADLE_USER_HOME: ['caches', 'wrapper'],
    GOMODCACHE: ['.'],
    GOCACHE: ['.'],
  },
  credentials: {
    CARGO_HOME: ['credentials', 'credentials.toml'],
    GRADLE_USER_HOME: ['gradle.properties'],
    XDG_RUNTIME_DIR: ['containers'],
  },
};

export const CREDENTIAL_VARIABLES = names(`
  XDG_CONFIG_HOME GNUPGHOME NETRC KUBECONFIG DOCKER_CONFIG GH_CONFIG_DIR PGPASSFILE CLOUDSDK_CONFIG AZURE_CONFIG_DIR
  GOOGLE_APPLICATION_CREDENTIALS AWS_SHARED_CREDENTIALS_FILE AWS_WEB_IDENTITY_TOKEN_FILE`);

/** Below the system's folders: what root could read there, and where containers keep repositories. */
export const PRIVATE_IN_SYSTEM = names('/etc/shadow /etc/gshadow /etc/ssh /etc/ssl/private /usr/src /usr/local/src');

/** Seatbelt cannot start from nothing, so on macOS the places for people's files are closed by name. */
export const PRIVATE_ON_MACOS = names('/Users /Volumes /private/tmp /private/var/tmp');
