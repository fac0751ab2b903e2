import { spawnSync } from 'node:child_process';
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { temporaryFolder, writeFiles } from '../../fixtures/repository.ts';

const ROOT = join(import.meta.dirname, '../../..');

function checkLayers(files) {
  const cwd = temporaryFolder();
  writeFiles(cwd, files);
  symlinkSync(join(ROOT, 'node_modules'), join(cwd, 'node_modules'), 'junction');
  return spawnSync(process.execPath, [join(ROOT, 'scripts/layers.mjs')], { cwd, encoding: 'utf8' });
}

const SOUND = {
  'src/record/a.ts': "import 'zod'; export type A = 1;",
  'src/policy/a.ts': "import 'node:crypto'; import '../record/a.ts';",
  'src/git/a.ts': "import 'node:child_process'; import '../policy/a.ts';",
  'src/extension/a.ts': "import 'vscode'; import '../policy/a.ts'; export type A = 1;",
  'webview-ui/a.tsx': "import 'react'; import '../src/record/a.ts';",
};

test('imports from lower rows pass, and every module is counted', () => {
  expect(checkLayers(SOUND)).toMatchObject({ status: 0, stdout: '5 modules keep to their layers.\n' });
});

test('each kind of violation fails the check by name', () => {
  const violations = [
    ['git-imports-only-lower-rows', 'src/git/up.ts', "import type { A } from '../extension/a.ts';"],
    ['ledger-imports-only-lower-rows', 'src/ledger/beside.ts', "await import('../policy/a.ts');"],
    ['every-folder-has-a-row', 'src/stray/a.ts', 'export {};'],
    ['only-extension-imports-vscode', 'src/cli/a.ts', "import type { Uri } from 'vscode';"],
    ['front-ends-call-only-the-api', 'src/extension/b.ts', "import '../git/a.ts';"],
    ['the-core-stays-out-of-the-extension-host', 'src/extension/c.ts', "import '../api/table.ts';"],
    ['task-is-pure', 'src/task/io.ts', "import 'node:fs';"],
    ['record-imports-only-zod', 'src/record/io.ts', "import 'node:fs';"],
    ['policy-is-pure', 'src/policy/io.ts', "import 'node:fs/promises';"],
    ['webview-imports-only-task-and-record', 'webview-ui/b.tsx', "import '../src/policy/a.ts';"],
    ['webview-has-no-node', 'webview-ui/c.tsx', "import 'node:path';"],
    ['only-git-and-sandbox-start-processes', 'src/agent/a.ts', "import 'node:child_process';"],
    ['no-cycles', 'src/review/a.ts', "import './b.ts';"],
    ['no-cycles', 'src/review/c.ts', "import type { D } from './d.ts'; export type C = D[];"],
    [
      'every-import-resolves',
      'src/review/d.ts',
      "import type { C } from './c.ts'; import './gone.ts'; export type D = { c: C };",
    ],
    ['every-import-resolves', 'src/review/b.ts', "import './a.ts'; import './gone.ts';"],
  ];
  const files = Object.fromEntries(violations.map(([, file, text]) => [file, text]));
  const { status, stderr } = checkLayers({ ...SOUND, 'src/api/table.ts': 'export {};', ...files });
  expect(status).toBe(1);
  for (const [rule, file] of violations) expect(stderr).toContain(`${rule}: ${file}`);
});

test('reading no modules is a failure', () => {
  expect(checkLayers({})).toMatchObject({ status: 1, stderr: expect.stringContaining('No source files') });
});
