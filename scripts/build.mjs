// Writes dist/. It runs on Node 20, straight after a clone.
import { createHash } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { cp, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { ASSETS } from './assets.mjs';
import { FOR_NODE, bundle, bundleScript } from './bundle.mjs';
import { bundleExtension } from './extension-bundle.mjs';
import { CLOUDS, loadLate } from './late-libraries.mjs';
import { thirdPartyNotices } from './notices.mjs';
import { unlinkTemporaryClone } from './setup/git-install.mjs';
import { providePackages } from './setup/packages.mjs';
import { ROOT } from './setup/paths.mjs';
import { main } from './setup/run.mjs';

const DIST = join(ROOT, 'dist');

const copy = (from, to) => cp(join(ROOT, from), join(DIST, to), { recursive: true, dereference: true });

/** The same for the editor and the command line, wherever they were built, so that they share what they derive. */
function sourceDigest() {
  const files = readdirSync(join(ROOT, 'src'), { recursive: true }).filter((name) => /\.(ts|cjs|py|rb)$/.test(name));
  const hash = createHash('sha256');
  for (const name of files.sort()) hash.update(readFileSync(join(ROOT, 'src', name)));
  return hash.digest('hex');
}

/** A hook runs at every prompt, so it has a small bundle of its own, which loads the large one only for a change. */
const COMMAND_LINE = `#!/usr/bin/env node
'use strict';
const words = process.argv.slice(2);
if (words[0] === 'hook' && !words.some((word) => /^(-h|--help)$/.test(word))) require('./hook.js');
else require('./commands.js').main();
`;

async function buildCommandLine(withCore) {
  await writeFile(join(DIST, 'cli.js'), COMMAND_LINE, { mode: 0o755 });
  const common = { ...withCore, outdir: DIST };
  return Promise.all([
    bundle({ ...common, entryPoints: { commands: 'src/cli/main.ts' }, plugins: [loadLate(CLOUDS)] }),
    bundle({
      ...common,
      entryPoints: { hook: 'src/connect/hook/main.ts' },
      plugins: [loadLate({ './finish.ts': 'commands' })],
      supported: { 'dynamic-import': false },
    }),
  ]);
}

async function writePolicySchema() {
  const file = await bundleScript('src/policy/json-schema.ts', 'policy-schema');
  const { policyJsonSchema } = await import(pathToFileURL(file).href);
  await writeFile(join(DIST, 'policy.schema.json'), `${JSON.stringify(policyJsonSchema(), null, 2)}\n`);
}

await main(async () => {
  unlinkTemporaryClone();
  await providePackages();
  await rm(DIST, { recursive: true, force: true });
  await Promise.all(ASSETS.map(([from, to]) => copy(`node_modules/${from}`, to)));
  const define = { ...FOR_NODE.define, 'process.env.COUNTERSIGN_SOURCE_DIGEST': JSON.stringify(sourceDigest()) };
  // The editor runs these in Electron, whose `fs` would show a file that ends in .asar as a folder.
  const withCore = { ...FOR_NODE, define, banner: { js: `${FOR_NODE.banner.js} process.noAsar = true;` } };
  const metafiles = await Promise.all([
    buildCommandLine(withCore),
    bundleExtension(DIST),
    bundle({
      ...withCore,
      entryPoints: { core: 'src/extension/core/main.ts', 'sandbox-host': 'src/sandbox/host/main.ts' },
      outdir: DIST,
    }),
    bundle({
      platform: 'browser',
      target: 'es2022',
      minify: true,
      loader: { '.ttf': 'file' },
      entryPoints: { panel: 'webview-ui/main.tsx' },
      outdir: DIST,
    }),
  ]);
  const copied = ASSETS.map(([from]) => `node_modules/${from}`);
  await writeFile(join(DIST, 'THIRD-PARTY-NOTICES.txt'), thirdPartyNotices(metafiles.flat(), copied));
  await Promise.all([writePolicySchema(), copy('media/sample', 'sample'), copy('docs', 'docs')]);
});
