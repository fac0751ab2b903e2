// node scripts/bench.mjs [NAME [ARGUMENT]...] runs scripts/bench/NAME.ts against a fresh build.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { bundleScript } from './bundle.mjs';
import { toolPath } from './setup/environment.mjs';
import { ROOT } from './setup/paths.mjs';
import { NODE, providePrograms } from './setup/programs.mjs';
import { Problem, main, run } from './setup/run.mjs';

/** With no name, these run. The others need data or a repository from outside. */
const SELF_CONTAINED = ['workspace', 'disk', 'listing', 'turns', 'model-review', 'panel', 'editor'];

await main(async () => {
  const [named, ...args] = process.argv.slice(2);
  const entryOf = (name) => `scripts/bench/${name}.ts`;
  if (named && !existsSync(join(ROOT, entryOf(named)))) {
    throw new Problem(`There is no ${entryOf(named)}. Usage: npm run bench -- [NAME [ARGUMENT]...]`, 2);
  }
  await providePrograms(['node', 'sandbox']);
  await run(process.execPath, ['scripts/build.mjs'], { name: 'npm run build' });
  for (const name of named ? [named] : SELF_CONTAINED) {
    await run(NODE, ['--enable-source-maps', await bundleScript(entryOf(name), name), ...args], {
      cwd: process.env.INIT_CWD ?? process.cwd(),
      env: { ...process.env, PATH: toolPath() },
      name: `The ${name} benchmark`,
    });
  }
});
