import { type Registry, semverAllows } from '../../packages/registry.ts';

export const registry: Registry = {
  id: 'cargo',
  hosts: ['index.crates.io'],
  manifests: [{ name: /Cargo\.toml/, load: () => import('./cargo-toml.ts') }],
  lockfiles: [{ name: /Cargo\.lock/, load: () => import('./cargo-lock.ts') }],
  imports: {
    files: /\.rs$/,
    statement: /\b(?:use|extern crate) +(?:::)?(\w+)|(?<![\w:])(\w+)::/g,
    separator: '::',
    modules: (name) => [name.toLowerCase().replaceAll('-', '_')],
  },
  // A bare version is a caret range.
  allows: (range, version) => semverAllows(range.replace(/^(?=\d[^*]*$)/, '^'), version),
};
