// npm run eval -- [--only CASE]... [--out FOLDER] [OPTION OF countersign run]... docs/models.md has the method.
import { bundleScript } from './bundle.mjs';
import { toolPath } from './setup/environment.mjs';
import { NODE, providePrograms } from './setup/programs.mjs';
import { main, run } from './setup/run.mjs';

await main(async () => {
  await providePrograms(['node', 'sandbox']);
  await run(process.execPath, ['scripts/build.mjs'], { name: 'npm run build' });
  await run(
    NODE,
    ['--enable-source-maps', await bundleScript('scripts/eval/main.ts', 'eval'), ...process.argv.slice(2)],
    {
      cwd: process.env.INIT_CWD ?? process.cwd(),
      env: { ...process.env, PATH: toolPath() },
      name: 'The eval',
    },
  );
});
