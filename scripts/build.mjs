import { cp } from 'node:fs/promises';
import { existsSync } from 'node:fs';
import { build } from 'esbuild';

const node = {
  bundle: true,
  platform: 'node',
  target: 'node20',
  format: 'cjs',
  outdir: 'dist',
  sourcemap: true,
  mainFields: ['module', 'main'],
  external: ['vscode'],
  loader: { '.md': 'text' },
  logLevel: 'warning',
  define: { 'import.meta.url': '__importMetaUrl' },
  banner: { js: "const __importMetaUrl = require('node:url').pathToFileURL(__filename).href;" },
};
const present = (entries) => Object.fromEntries(Object.entries(entries).filter(([, file]) => existsSync(file)));

await Promise.all([
  build({
    ...node,
    entryPoints: present({
      cli: 'src/cli/main.ts',
      extension: 'src/extension/activate.ts',
      'sandbox-host': 'src/sandbox/host/main.ts',
    }),
  }),
  build({
    bundle: true,
    platform: 'browser',
    target: 'es2022',
    outdir: 'dist',
    minify: true,
    loader: { '.ttf': 'file' },
    entryPoints: present({ panel: 'webview-ui/main.tsx' }),
    logLevel: 'warning',
  }),
  ...(await import('./assets.mjs')).ASSETS.map(([from, to]) =>
    cp(`node_modules/${from}`, `dist/${to}`, { recursive: true, dereference: true }),
  ),
]);
