import { statOf } from '../../../base/files.ts';
import type { Environment } from '../../environment.ts';
import { captures } from '../../projects.ts';
import { activate } from './activate.ts';
import { installer } from './installer.ts';
import { generatorOf, outputRole } from './outputs.ts';

const PACKAGES =
  /(^|\/)(node_modules|bower_components|\.yarn|\.yarn\/(cache|unplugged|releases|plugins|install-state\.gz)|\.pnp\.(c?js|loader\.mjs|data\.json))$/;
const SETTINGS =
  /(^|\/)(package-lock\.json|npm-shrinkwrap\.json|pnpm-lock\.yaml|yarn\.lock|bun\.lockb?|\.yarnrc(\.yml)?|\.npmrc|\.nvmrc|next-env\.d\.ts)$/;
const UNNEEDED = /(^|\/)(\.(eslintcache|turbo|nx|nyc_output|tap|parcel-cache|husky\/_|yarn\/sdks)|[^/]+\.tgz)$/;

/** Each package manager rewrites one of these whenever it changes anything. */
const RECORDS = ['.package-lock.json', '.modules.yaml', '.yarn-integrity', '.yarn-state.yml'];

export const environment: Environment = {
  manifest:
    /(^|\/)(package\.json|package-lock\.json|npm-shrinkwrap\.json|pnpm-(lock|workspace)\.yaml|yarn\.lock|bun\.lockb?)$/,
  packageFolders: ['node_modules'],
  stamp: (source) => RECORDS.map((name) => statOf(source, name)?.ctimeMs),
  recognise(path, project) {
    if (PACKAGES.test(path)) return { kind: 'packages' };
    if (SETTINGS.test(path)) return { kind: 'metadata' };
    if (/(^|\/)\.(nuxt|svelte-kit|astro|react-router)$/.test(path)) return { kind: 'generated' };
    return UNNEEDED.test(path) ? { kind: 'unneeded' } : outputRole(path, project);
  },
  generator: generatorOf,
  localDependencies: (text) => captures(text, /"(?:(?:file|link|portal):|(?=\.\.\/))([^"*]+)"/g),
  activate,
  installer,
};
