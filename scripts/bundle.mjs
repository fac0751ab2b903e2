import { join } from 'node:path';
import { OUTPUT, ROOT } from './setup/paths.mjs';
import { Problem } from './setup/run.mjs';

/** One CommonJS file, as the extension host loads it. The directive must precede the banner's code to take effect. */
export const FOR_NODE = {
  platform: 'node',
  target: 'node20',
  format: 'cjs',
  sourcemap: true,
  // Every start parses the whole file. Names are kept, for stack traces.
  minifyWhitespace: true,
  mainFields: ['module', 'main'],
  external: ['vscode'],
  loader: { '.md': 'text', '.hook.cjs': 'text', '.py': 'text', '.rb': 'text' },
  define: { 'import.meta.url': '__importMetaUrl' },
  banner: { js: "'use strict'; const __importMetaUrl = require('node:url').pathToFileURL(__filename).href;" },
};

/** Gives esbuild's account of what went into each file. */
export async function bundle(options) {
  // Imported late: on a fresh clone the calling script installs it first.
  const { build } = await import('esbuild');
  const settings = { bundle: true, metafile: true, absWorkingDir: ROOT, logLevel: 'warning', ...options };
  const { metafile } = await build(settings).catch((error) => {
    throw error.errors ? new Problem('The build failed.') : error;
  });
  return metafile;
}

/** Bundles TypeScript that a script runs or imports, and returns the ES module's file. */
export async function bundleScript(entry, name) {
  const outfile = join(OUTPUT, 'bundles', `${name}.mjs`);
  // Bundled CommonJS packages expect these three names.
  const js = `import { createRequire as __createRequire } from 'node:module';
    const require = __createRequire(import.meta.url), __filename = import.meta.filename, __dirname = import.meta.dirname;`;
  const define = { 'import.meta.dirname': JSON.stringify(join(ROOT, entry, '..')) };
  // Playwright reads its own files at run time.
  const external = [...FOR_NODE.external, 'playwright-core'];
  await bundle({ ...FOR_NODE, format: 'esm', external, define, banner: { js }, entryPoints: [entry], outfile });
  return outfile;
}
