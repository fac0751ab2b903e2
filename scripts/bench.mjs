// node scripts/bench.mjs NAME [ARGUMENT]... runs scripts/bench/NAME.ts against a fresh build.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { bundleScript } from './bundle.mjs';
import { toolPath } from './setup/environment.mjs';
import { ROOT } from './setup/paths.mjs';
import { NODE, providePrograms } from './setup/programs.mjs';
import { Problem, main, run } from './setup/run.mjs';

await main(async () => {
  const [name = 'NAME', ...args] = process.argv.slice(2);
  const entry = `scripts/bench/${name}.ts`;
  if (!existsSync(join(ROOT, entry))) {
    throw new Problem(`There is no ${entry}. Usage: node scripts/bench.mjs NAME [ARGUMENT]...`, 2);
  }
  await providePrograms(['node', 'sandbox']);
  await run(process.execPath, ['scripts/build.mjs'], { name: 'npm run build' });
  await run(NODE, ['--enable-source-maps', await bundleScript(entry, name), ...args], {
    cwd: process.env.INIT_CWD ?? process.cwd(),
    env: { ...process.env, PATH: toolPath() },
    name: `The ${name} benchmark`,
  });
});
