import { statOf } from '../../base/files.ts';
import type { Environment } from '../environment.ts';
import { captures } from '../projects.ts';

export const environment: Environment = {
  manifest: /(^|\/)(Gemfile|gems\.rb|[^/]+\.gemspec)$/,
  packageFolders: ['vendor/bundle', 'vendor/cache'],
  recognise(path, { root }) {
    if (/(^|\/)vendor\/(bundle|cache)$/.test(path) && statOf(root, path)?.isDirectory()) return { kind: 'packages' };
    if (/(^|\/)([\w.]*[Gg]emfile\.lock|gems\.locked|\.bundle|\.ruby-version|\.rspec)$/.test(path))
      return { kind: 'metadata' };
    return /\.gem$|(^|\/)\.(yardoc|rspec_status)$/.test(path) ? { kind: 'unneeded' } : undefined;
  },
  localDependencies: (text) => captures(text, /\bpath(?::|\s*=>)?\s*["']([^"']+)["']/g),
};
