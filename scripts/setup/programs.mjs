import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { TOOLS, WINDOWS, which } from './paths.mjs';
import { Problem, run, say } from './run.mjs';

const HOST = join(TOOLS, 'host');
const HOST_NODE = join(HOST, WINDOWS ? 'node.exe' : 'bin/node');

/** Never bin/code-server: that takes `node` from PATH, and on Node 20 no extension starts. */
export const CODE_SERVER = { node: HOST_NODE, entry: join(HOST, 'share/code-server/out/node/entry.js') };

/** Holds only the sandbox's programs, so that it can go first on PATH without hiding the user's Node. */
export const SANDBOX_BIN = join(TOOLS, 'bin');

const [major, minor] = process.versions.node.split('.').map(Number);
const RECENT_NODE = major >= 24 || (major === 22 && minor >= 12);

/** The Node that runs the development tools. */
export const NODE = RECENT_NODE ? process.execPath : HOST_NODE;

const SANDBOX_PROGRAMS = process.platform === 'linux' ? { bwrap: 'bubblewrap', socat: 'socat' } : {};

/** An older bubblewrap works, but cannot mount dependencies copy-on-write. */
const onMachine = (name) =>
  name === 'bwrap' ? spawnSync(name, ['--help'], { encoding: 'utf8' }).stdout?.includes('--overlay-src') : which(name);

const DEBIAN_POSTGRES = '/usr/lib/postgresql';
const hasPostgres = () =>
  which('initdb') ||
  existsSync(join(HOST, 'bin/initdb')) ||
  (existsSync(DEBIAN_POSTGRES) &&
    readdirSync(DEBIAN_POSTGRES).some((version) => existsSync(join(DEBIAN_POSTGRES, version, 'bin/initdb'))));

const NEEDS = {
  node: {
    missing: () => (existsSync(NODE) ? [] : ['nodejs=22']),
    otherwise: 'Node 22.12 or later: run this command with it',
  },
  sandbox: {
    missing: () =>
      Object.entries(SANDBOX_PROGRAMS)
        .filter(([name]) => !existsSync(join(HOST, 'bin', name)) && !onMachine(name))
        .map(([, spec]) => spec),
    otherwise: "bubblewrap 0.11 or later, and socat: install them with your system's package manager",
  },
  postgresql: {
    missing: () => (hasPostgres() ? [] : ['postgresql']),
    otherwise: "PostgreSQL, for the tests of checks with services: install it with your system's package manager",
  },
  'code-server': {
    missing: () => (existsSync(CODE_SERVER.entry) ? [] : ['code-server=4.114.0', 'nodejs=22']),
    otherwise: 'code-server: `npm start` and `npm test -- host` use desktop VS Code if they can; browser tests need it',
  },
};

/** Installs from conda-forge into .tools what this machine lacks of `needs`, which are keys of NEEDS. */
export async function providePrograms(needs) {
  const lacking = [...new Set(needs)].map((need) => NEEDS[need]).filter((need) => need.missing().length > 0);
  if (WINDOWS && lacking.includes(NEEDS['code-server'])) {
    throw new Problem('code-server has no Windows build. Run this command in WSL.');
  }
  if (lacking.length > 0) await install(lacking);
  if (needs.includes('sandbox')) linkSandboxPrograms();
}

async function install(needs) {
  const specs = [...new Set(needs.flatMap((need) => need.missing()))];
  if (!findConda()) {
    throw new Problem(
      [
        `This command needs ${specs.join(', ')}, which it installs from conda-forge with micromamba.`,
        'No micromamba, mamba or conda is on PATH. Install one (`brew install micromamba`, or see',
        '"Micromamba Installation" in the Mamba manual) and run this again. To do without it:',
        ...needs.map((need) => `  - ${need.otherwise}`),
      ].join('\n'),
    );
  }
  await installWithConda(HOST, specs);
}

const findConda = () => which('micromamba', 'mamba', 'conda') ?? process.env.MAMBA_EXE;

export async function installWithConda(prefix, specs, flags = []) {
  const conda = findConda();
  if (!conda) throw new Problem(`No micromamba, mamba or conda is on PATH to install ${specs.join(', ')}.`);
  say(`Installing ${specs.join(', ')} from conda-forge into ${prefix}.`);
  const verb = existsSync(join(prefix, 'conda-meta')) ? 'install' : 'create';
  // A folder without conda-meta is what an interrupted first install leaves, and `create` refuses it.
  if (verb === 'create') rmSync(prefix, { recursive: true, force: true });
  const source = ['--override-channels', '-c', 'conda-forge'];
  await run(conda, [verb, '--yes', '--quiet', '--prefix', prefix, ...source, ...flags, ...specs], {
    env: { ...process.env, CONDA_PKGS_DIRS: join(TOOLS, 'downloads') },
    capture: true,
    name: `Installing ${specs.join(', ')}`,
  });
}

function linkSandboxPrograms() {
  mkdirSync(SANDBOX_BIN, { recursive: true });
  for (const name of Object.keys(SANDBOX_PROGRAMS)) {
    const link = join(SANDBOX_BIN, name);
    if (existsSync(link) || !existsSync(join(HOST, 'bin', name))) continue;
    symlinkSync(join('../host/bin', name), link);
  }
}
