// npm run screenshots packages the extension, and writes docs/images from a real window.
import { provideChromium } from './setup/chromium.mjs';
import { cleanEnvironment } from './setup/environment.mjs';
import { NODE, providePrograms } from './setup/programs.mjs';
import { main, run } from './setup/run.mjs';

await main(async () => {
  await run(process.execPath, ['scripts/test.mjs', 'package'], { name: 'Packaging' });
  await providePrograms(['sandbox', 'code-server']);
  const env = cleanEnvironment({ COUNTERSIGN_TEST_CHROMIUM: await provideChromium() });
  const args = ['--experimental-strip-types', '--no-warnings', 'test/browser/screenshots.ts'];
  await run(NODE, args, { env, name: 'Taking the screenshots' });
});
