import { cleanEnvironment } from './setup/environment.mjs';
import { commandOf } from './setup/packages.mjs';
import { VSIX } from './setup/paths.mjs';
import { NODE } from './setup/programs.mjs';
import { run, say } from './setup/run.mjs';

/** Packs the built extension. Everything is bundled, so node_modules stays out. */
export async function packageExtension() {
  const flags = ['--no-dependencies', '--allow-missing-repository', '--no-rewrite-relative-links', '--out', VSIX];
  const options = { env: cleanEnvironment(), capture: true, name: 'Packaging the extension' };
  await run(NODE, [commandOf('@vscode/vsce', 'vsce'), 'package', ...flags], options);
  say(`Packaged ${VSIX}.`);
}
