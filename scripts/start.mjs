// npm start [-- FOLDER] builds the extension and opens it, on the sample project if no folder is named.
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join, resolve } from 'node:path';
import { startCodeServer } from './editor/code-server.mjs';
import { findDesktopCode } from './editor/desktop.mjs';
import { ROOT, VSIX } from './setup/paths.mjs';
import { SANDBOX_BIN, providePrograms } from './setup/programs.mjs';
import { Problem, interrupted, main, run, say } from './setup/run.mjs';
import { packageExtension } from './vsix.mjs';

/** The user's environment, less what `npm run` adds: their project must not find our packages or npm settings. */
function editorEnvironment() {
  const kept = Object.entries(process.env).filter(([name]) => !/^(npm_.*|INIT_CWD|PATH)$/i.test(name));
  const path = process.env.PATH.split(delimiter).filter((folder) => !/node_modules[\\/]\.bin$/.test(folder));
  return { ...Object.fromEntries(kept), PATH: [SANDBOX_BIN, ...path].join(delimiter) };
}

function namedFolder() {
  const [name, ...more] = process.argv.slice(2);
  if (name === undefined) return undefined;
  const folder = resolve(process.env.INIT_CWD ?? '.', name);
  if (more.length > 0) throw new Problem('Name one folder at most. Usage: npm start [-- FOLDER]', 2);
  if (statSync(folder, { throwIfNoEntry: false })?.isDirectory()) return folder;
  throw new Problem(`${folder} is not a folder. Usage: npm start [-- FOLDER]`, 2);
}

async function sampleFolder() {
  const options = { capture: true, name: 'Making the sample' };
  return JSON.parse(await run(process.execPath, ['dist/cli.js', 'sample', '--json'], options)).root;
}

async function serve(folder) {
  await packageExtension();
  const profile = mkdtempSync(join(tmpdir(), 'countersign-editor-'));
  const password = randomBytes(12).toString('hex');
  let server;
  try {
    const env = editorEnvironment();
    server = await startCodeServer({ profile, env, vsixes: [VSIX], password });
    console.log(`\nCountersign is running on ${folder}\n`);
    console.log(`  Open      ${server.urlOf(folder)}\n  Password  ${password}\n\nPress Ctrl-C to stop.`);
    if (!interrupted.aborted) await Promise.race([once(interrupted, 'abort'), server.ended]);
    if (!interrupted.aborted) throw new Problem(`${server.log()}code-server ended by itself.`);
  } finally {
    await server?.stop();
    rmSync(profile, { recursive: true, force: true, maxRetries: 5 });
  }
}

await main(async () => {
  const named = namedFolder();
  const code = findDesktopCode();
  if (code) {
    await providePrograms(['sandbox']).catch((error) =>
      say(`${error.message}\nGoing on without that. Countersign shows when it has no sandbox.`),
    );
  } else {
    await providePrograms(['node', 'sandbox', 'code-server']);
  }
  await run(process.execPath, ['scripts/build.mjs'], { name: 'npm run build' });
  const folder = named ?? (await sampleFolder());
  if (!code) return serve(folder);
  await run(code, ['--new-window', `--extensionDevelopmentPath=${ROOT}`, folder], { env: editorEnvironment() });
  console.log(`Countersign is opening ${folder} in VS Code.`);
});
