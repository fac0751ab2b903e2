import type { Environment } from '../environment.ts';
import { captures, isBeside } from '../projects.ts';

const manifest = /(^|\/)Cargo\.toml$/;

export const environment: Environment = {
  manifest,
  buildFolder: (path, _, manifests) => (isBeside(path, ['target'], manifest, manifests) ? {} : undefined),
  recognise(path, { manifests }) {
    if (isBeside(path, ['vendor'], manifest, manifests)) return { kind: 'packages' };
    const isSetting = /(^|\/)(Cargo\.lock|rust-toolchain(\.toml)?|\.cargo(\/config(\.toml)?)?)$/.test(path);
    return isSetting ? { kind: 'metadata' } : undefined;
  },
  localDependencies: (text) => captures(text, /\bpath\s*=\s*["']([^"']+)["']/g),
};
