import type { Environment } from '../environment.ts';
import { captures, isBeside, ownerOf, projectsOf } from '../projects.ts';
import { linkBuildCache } from './build-cache.ts';

const manifest = /(^|\/)go\.(mod|work)$/;

export const environment: Environment = {
  manifest,
  recognise(path, { manifests }) {
    if (isBeside(path, ['vendor'], manifest, manifests)) return { kind: 'packages' };
    if (/(^|\/)go\.(sum|work|work\.sum)$/.test(path)) return { kind: 'metadata' };
    // The compiler takes every file of a folder, so nothing refers to one by name.
    const isCompiled = path.endsWith('.go') && ownerOf(path, projectsOf(manifest, manifests)) !== undefined;
    return isCompiled ? { kind: 'generated' } : undefined;
  },
  activate: (scratch) => (scratch.manifests.some((path) => manifest.test(path)) ? linkBuildCache(scratch) : undefined),
  localDependencies: (text) => captures(text, /(?:=>|^\s*use|^)\s*"?((?:\.\.)?\/[^\s"]+)/gm),
};
