// The toolchains of the projects that integration tests build. A test whose toolchain cannot be had is skipped.
import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, rmSync, symlinkSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { installWithApt } from './apt.mjs';
import { ROOT, TOOLS, which } from './paths.mjs';
import { installWithConda } from './programs.mjs';
import { run, say } from './run.mjs';

const FOLDER = join(TOOLS, 'toolchains');
const CONDA = join(FOLDER, 'conda');

/** Holds links to only those programs that the machine lacks, so that it can go first on PATH. */
export const TOOLCHAIN_BIN = join(FOLDER, 'bin');
/** The packages of runners that are no dependency of this project. */
export const RUNNER_PACKAGES = join(FOLDER, 'node', 'node_modules');
/** A virtual environment with Django. */
export const PYTHON_ENVIRONMENT = join(FOLDER, 'python');

/** Builds and runs a file system that ignores case, at `mounted` in the folder that follows. */
export const IGNORE_CASE = [
  'sh',
  '-c',
  'cd "$1" && mkdir stored mounted && cc -o fs "$0" -lfuse3 -pthread && exec ./fs stored "$1/mounted"',
  join(ROOT, 'test/fixtures/ignore-case.c'),
];

const inPackages = (program) => join(RUNNER_PACKAGES, '.bin', program);

/** `probe` is a command that works once the toolchain does. The other keys say where it can be installed from. */
const TOOLCHAINS = {
  python: {
    probe: ['python3', '-c', 'import pytest, venv'],
    conda: ['python', 'pytest'],
    links: ['python3', 'pytest'],
  },
  go: { probe: ['go', 'version'], conda: ['go-nocgo'] },
  rust: { probe: ['cargo', '--version'], conda: ['rust'], links: ['cargo', 'rustc', 'rustdoc'] },
  java: { probe: ['javac', '-version'], conda: ['openjdk=17'], links: ['java', 'javac'] },
  maven: { probe: ['mvn'], conda: ['maven'] },
  // Its package would bring a second JDK.
  gradle: { probe: ['gradle'], conda: ['gradle'], alone: true },
  junit: { probe: ['/usr/share/java/junit4.jar'], apt: ['junit4'] },
  make: { probe: ['make', '--version'], conda: ['make'] },
  cmake: { probe: ['ctest', '--version'], conda: ['cmake'], links: ['cmake', 'ctest'] },
  googletest: {
    probe: ['c++', '-E', '-x', 'c++', '-include', 'gtest/gtest_prod.h', '-'],
    apt: ['g++', 'libgtest-dev'],
  },
  // Only a real mount shows that this user may mount.
  fuse: {
    probe: ['sh', '-c', 'folder=$(mktemp -d); trap \'rm -r "$folder"\' EXIT; "$@" "$folder"', 'sh', ...IGNORE_CASE],
    apt: ['gcc', 'fuse3', 'libfuse3-dev'],
  },
  automake: { probe: ['automake', '--version'], apt: ['automake'] },
  ruby: {
    probe: ['ruby', '-e', '%w[rake minitest test-unit].each { |name| gem name }'],
    apt: ['ruby', 'rake', 'ruby-minitest', 'ruby-test-unit'],
    conda: ['ruby'],
    links: ['ruby', 'rake', 'bundle'],
  },
  rspec: { probe: ['ruby', '-e', 'gem "rspec-core"; gem "bundler"'], apt: ['ruby-rspec', 'bundler'] },
  django: { probe: [join(PYTHON_ENVIRONMENT, 'bin/django-admin')], pip: ['django>=4.2,<6'] },
  bun: { probe: [inPackages('bun')], npm: ['bun@1'] },
  yarn: { probe: [inPackages('yarn')], npm: ['@yarnpkg/cli-dist@4'] },
  tsx: { probe: [inPackages('tsx')], npm: ['tsx@4'] },
  ava: { probe: [inPackages('ava')], npm: ['ava@6'] },
  jasmine: { probe: [inPackages('jasmine')], npm: ['jasmine@5'] },
};

const searchPath = () => [TOOLCHAIN_BIN, process.env.PATH].join(delimiter);

/** A probe without arguments only has to exist: some of these programs take seconds to start. */
export function hasToolchain(name) {
  const [program, ...args] = TOOLCHAINS[name].probe;
  if (args.length === 0)
    return existsSync(program) || existsSync(join(TOOLCHAIN_BIN, program)) || Boolean(which(program));
  return spawnSync(program, args, { env: { ...process.env, PATH: searchPath() }, input: '' }).status === 0;
}

const lacking = (source) =>
  Object.entries(TOOLCHAINS).flatMap(([name, toolchain]) =>
    source in toolchain && !hasToolchain(name) ? toolchain : [],
  );

async function fromConda() {
  for (const alone of [false, true]) {
    const wanted = lacking('conda').filter((toolchain) => Boolean(toolchain.alone) === alone);
    if (wanted.length === 0) continue;
    const specs = wanted.flatMap(({ conda }) => conda);
    await installWithConda(CONDA, specs, alone ? ['--no-deps'] : []);
    mkdirSync(TOOLCHAIN_BIN, { recursive: true });
    for (const program of wanted.flatMap(({ links, probe }) => links ?? probe[0])) {
      rmSync(join(TOOLCHAIN_BIN, program), { force: true });
      symlinkSync(join('../conda/bin', program), join(TOOLCHAIN_BIN, program));
    }
  }
}

async function fromNpm() {
  const specs = lacking('npm').flatMap(({ npm }) => npm);
  if (specs.length === 0) return;
  say(`Installing ${specs.join(', ')} with npm into ${RUNNER_PACKAGES}.`);
  mkdirSync(dirname(RUNNER_PACKAGES), { recursive: true });
  const flags = ['--prefix', dirname(RUNNER_PACKAGES), '--no-audit', '--no-fund', '--loglevel=error'];
  await run(which('npm') ?? 'npm', ['install', ...flags, ...specs], { capture: true, cwd: dirname(RUNNER_PACKAGES) });
}

async function fromPip() {
  const specs = lacking('pip').flatMap(({ pip }) => pip);
  if (specs.length === 0) return;
  say(`Installing ${specs.join(', ')} with pip into ${PYTHON_ENVIRONMENT}.`);
  const options = { capture: true, env: { ...process.env, PATH: searchPath() } };
  await run('python3', ['-m', 'venv', '--clear', '--without-pip', PYTHON_ENVIRONMENT], options);
  const python = join(PYTHON_ENVIRONMENT, 'bin/python');
  await run('python3', ['-m', 'pip', '--python', python, 'install', '--quiet', '--no-compile', ...specs], options);
}

/** Installs what it can, and gives the names of the toolchains that are still missing. */
export async function provideToolchains() {
  const attempt = (install) => install().catch((error) => say(error.message));
  const fromApt = () => installWithApt(lacking('apt').flatMap(({ apt }) => apt));
  const inTurn = async () => {
    for (const install of [fromApt, fromConda, fromPip]) await attempt(install);
  };
  await Promise.all([inTurn(), attempt(fromNpm)]);
  return Object.keys(TOOLCHAINS).filter((name) => !hasToolchain(name));
}
