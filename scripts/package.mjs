// npm run package writes countersign.vsix.
import { providePrograms } from './setup/programs.mjs';
import { main, run } from './setup/run.mjs';
import { packageExtension } from './vsix.mjs';

await main(async () => {
  await providePrograms(['node']);
  await run(process.execPath, ['scripts/build.mjs'], { name: 'npm run build' });
  await packageExtension();
});
