import type { Registry } from '../../packages/registry.ts';

export const registry: Registry = {
  id: 'go',
  hosts: [],
  manifests: [{ name: /go\.mod/, load: () => import('./go-mod.ts') }],
  lockfiles: [{ name: /go\.sum/, load: () => import('./go-sum.ts') }],
  imports: {
    files: /\.go$/,
    statement: /^[ \t]*(?:import[ \t]+)?(?:[\w.]+[ \t]+)?"([^"\s]+)"[ \t]*(?:\/\/.*)?$/gm,
    separator: '/',
    modules: (name) => [name.toLowerCase()],
  },
};
