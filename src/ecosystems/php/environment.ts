import { statOf } from '../../base/files.ts';
import type { Environment } from '../environment.ts';
import { captures, isBeside } from '../projects.ts';

const manifest = /(^|\/)composer\.json$/;

export const environment: Environment = {
  manifest,
  packageFolders: ['vendor'],
  stamp: (source) => statOf(source, 'composer/installed.json')?.ctimeMs,
  recognise(path, { manifests }) {
    if (isBeside(path, ['vendor'], manifest, manifests)) return { kind: 'packages' };
    return /(^|\/)(composer\.lock|phpunit\.xml)$/.test(path) ? { kind: 'metadata' } : undefined;
  },
  localDependencies: (text) => captures(text, /"url"\s*:\s*"(\.\.\/[^"]+)"/g),
};
