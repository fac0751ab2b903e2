import { type Registry, semverAllows } from '../../packages/registry.ts';

export const registry: Registry = {
  id: 'npm',
  hosts: ['registry.npmjs.org', 'registry.yarnpkg.com'],
  manifests: [{ name: /package\.json/, load: () => import('./package-json.ts') }],
  lockfiles: [
    { name: /package-lock\.json|npm-shrinkwrap\.json/, load: () => import('./npm.ts') },
    { name: /pnpm-lock\.yaml/, load: () => import('./pnpm.ts') },
    { name: /yarn\.lock/, load: () => import('./yarn.ts') },
  ],
  imports: {
    files: /\.([cm]?[jt]sx?|vue|svelte|astro|s?css)$/,
    statement: /\b(?:from|import|use|require(?:\.resolve)?)\s*(?:\(\s*)?['"`]([@\w][^'"`\s]*)['"`]/g,
    separator: '/',
    modules: (name) => [name.toLowerCase(), name.replace(/^@types\/(.*)__/, '@$1/').replace(/^@types\//, '')],
  },
  allows: semverAllows,
};
