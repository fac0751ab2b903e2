import { quote } from '../../record/text.ts';
import type { Ecosystem } from '../ecosystem.ts';

/** Packages that run TypeScript, with the program of each. */
const LOADERS = { tsx: 'tsx', 'vite-node': 'vite-node', jiti: 'jiti', 'ts-node': 'ts-node --transpile-only' };

export const snippet: Ecosystem['snippet'] = {
  names: ['snippet.cjs', 'snippet.mjs', 'snippet.ts'],
  async command(path, tree) {
    const file = quote(`./${path}`);
    if (/\.[cm]?js$/.test(path)) return `node ${file}`;
    if (!/\.[cm]?tsx?$/.test(path)) return undefined;
    const manifest = (await tree.readText('package.json')) ?? '';
    const [, loader] = Object.entries(LOADERS).find(([name]) => manifest.includes(`"${name}":`)) ?? [];
    return loader ? `npx --no-install ${loader} ${file}` : `node --no-warnings --experimental-transform-types ${file}`;
  },
};
