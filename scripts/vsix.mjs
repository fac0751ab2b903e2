import { statSync } from 'node:fs';
import { cleanEnvironment } from './setup/environment.mjs';
import { commandOf } from './setup/packages.mjs';
import { VSIX } from './setup/paths.mjs';
import { NODE } from './setup/programs.mjs';
import { Problem, run, say } from './setup/run.mjs';
import { writeStorePages } from './store-pages.mjs';

const MOST_MEGABYTES = 10;

/** Packs the built extension. Everything is bundled, so node_modules stays out. */
export async function packageExtension() {
  const flags = ['--no-dependencies', '--allow-missing-repository', ...writeStorePages(), '--out', VSIX];
  const options = { env: cleanEnvironment(), capture: true, name: 'Packaging the extension' };
  await run(NODE, [commandOf('@vscode/vsce', 'vsce'), 'package', ...flags], options);
  const megabytes = statSync(VSIX).size / 1e6;
  if (megabytes >= MOST_MEGABYTES) throw new Problem(`${VSIX} has grown past ${MOST_MEGABYTES} MB.`);
  say(`Packaged ${VSIX} (${megabytes.toFixed(1)} MB).`);
}
