// node scripts/host-tests.mjs VSCODE [ENTRY] runs test/host/index.ts, or another entry, in a real extension host that
// has the sample project open. `npm test -- host` calls it.
import { cpSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { runTests } from '@vscode/test-electron';
import { FOR_NODE, bundle } from './bundle.mjs';
import { OUTPUT, ROOT } from './setup/paths.mjs';
import { Problem, main, run } from './setup/run.mjs';

await main(async () => {
  const extensionTestsPath = join(OUTPUT, 'bundles/host-tests.js');
  await bundle({ ...FOR_NODE, entryPoints: [process.argv[3] ?? 'test/host/index.ts'], outfile: extensionTestsPath });
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'cs-host-')));
  try {
    const workspace = join(folder, 'sample-shop');
    await run(process.execPath, ['dist/cli.js', 'sample', workspace], { capture: true, name: 'Making the sample' });
    cpSync(join(ROOT, 'test/fixtures/model-provider'), join(folder, 'extensions/model-provider'), { recursive: true });
    // With a workspace file, a test can add a folder without restarting the extension host.
    const workspaceFile = join(folder, 'shop.code-workspace');
    writeFileSync(workspaceFile, JSON.stringify({ folders: [{ path: 'sample-shop' }] }));
    await runTests({
      vscodeExecutablePath: process.argv[2],
      extensionDevelopmentPath: ROOT,
      extensionTestsPath,
      extensionTestsEnv: { COUNTERSIGN_HOME: join(folder, 'state'), VSCODE_CLI: '1' },
      launchArgs: [
        workspaceFile,
        `--user-data-dir=${join(folder, 'data')}`,
        `--extensions-dir=${join(folder, 'extensions')}`,
      ],
    }).catch((error) => Promise.reject(new Problem(error.message)));
  } finally {
    rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  }
});
