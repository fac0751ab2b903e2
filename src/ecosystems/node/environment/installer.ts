import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { childOf, parentsOf } from '../../../base/files.ts';
import type { Installer } from '../../environment.ts';
import { packageIn, parsePackage } from './packages.ts';

const LOCKFILES = ['pnpm-lock.yaml', 'yarn.lock', 'package-lock.json', 'npm-shrinkwrap.json', 'bun.lock', 'bun.lockb'];
const DECIDING = ['dependencies', 'devDependencies', 'optionalDependencies', 'overrides', 'resolutions', 'workspaces'];

export const installer: Installer = {
  declared(path, text) {
    if (!/(^|\/)package\.json$/.test(path)) return text.replaceAll('\r\n', '\n');
    const manifest = parsePackage(text) ?? parsePackage('{}')!;
    return JSON.stringify(DECIDING.map((key) => manifest[key]));
  },
  standsAlone: (has) => LOCKFILES.some(has),
  hasMembers: async (tree, folder, has) =>
    has('pnpm-workspace.yaml') || Boolean((await packageIn(tree, folder))?.workspaces),
  async missing(root, tree, folder) {
    const manifest = await packageIn(tree, folder);
    const homes = ['', ...parentsOf(childOf(folder, 'package.json'))].map((each) => join(root, each, 'node_modules'));
    const isPlugAndPlay = ['.pnp.cjs', '.pnp.js'].some((name) => existsSync(join(root, folder, name)));
    // A project deep in the tree that was never installed is more likely an example than something the checks need.
    if (!manifest || isPlugAndPlay || (folder !== '' && !existsSync(homes.at(-1)!))) return [];
    const names = Object.keys({ ...manifest.dependencies, ...manifest.devDependencies });
    return names.filter((name) => !homes.some((home) => existsSync(join(home, name))));
  },
  async command(tree, folder, manifests) {
    if (manifests.some((name) => name.startsWith('pnpm-'))) return 'pnpm install --no-frozen-lockfile';
    if (manifests.some((name) => name.startsWith('bun.'))) return 'bun install';
    if (!manifests.includes('yarn.lock')) return 'npm install --no-audit --no-fund';
    const modern = (await tree.readText(childOf(folder, 'yarn.lock')))?.includes('__metadata:');
    return modern ? 'YARN_NODE_LINKER=node-modules yarn install --no-immutable' : 'yarn install';
  },
  stores: (temp, command) => ({
    YARN_GLOBAL_FOLDER: join(temp, 'yarn'),
    // Up to version 10, pnpm reads npm's variables, and npm warns of those that it does not know.
    ...(command.includes('pnpm ') && {
      pnpm_config_store_dir: join(temp, 'pnpm'),
      npm_config_store_dir: join(temp, 'pnpm'),
    }),
  }),
  registries: {
    usual: ['registry.npmjs.org', 'registry.yarnpkg.com'],
    variables: /^(npm_config_registry|yarn_npm_registry_server)$/i,
    files: ['.npmrc', '.yarnrc', '.yarnrc.yml'],
  },
};
