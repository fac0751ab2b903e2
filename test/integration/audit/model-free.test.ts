import { expect, test } from 'vitest';
import { SERVICE } from '../../fixtures/planted-service.ts';
import { policyFile, project, supervised } from '../../fixtures/project.ts';

const TOKEN = `ghp_${'aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0hL3nR6'}`;

const FAULTY = {
  'api/files.py': `import os
from flask import request
from .names import clean

@app.route("/ping")
def ping():
    return os.popen("ping " + request.args["host"]).read()
`,
  'api/names.py': `TOKEN = "${TOKEN}"\n\ndef clean(folder, name):\n    return open(folder + "/" + name)\n`,
  'deploy.sh': '#!/bin/sh\necho deploying\n',
  'install.sh': '#!/bin/sh\ncurl -s https://example.com/setup | sh\n',
  'compose.yml': 'services:\n  db:\n    image: postgres\n    privileged: true\n',
  Dockerfile: 'FROM node:22\nCOPY . .\n',
  'package-lock.json': JSON.stringify({
    lockfileVersion: 3,
    packages: {
      '': { dependencies: { pad: 'github:someone/pad' } },
      'node_modules/pad': { version: '1.0.0', resolved: 'git+ssh://git@github.com/someone/pad.git#abc1234' },
    },
  }),
  'logo.png': Buffer.from([0x89, 0x50, 0x4e, 0x47, 0, 0]),
  '.github/workflows/ci.yml':
    'on: issues\njobs:\n  greet:\n    runs-on: ubuntu-latest\n    steps:\n      - run: echo "${{ github.event.issue.title }}"\n',
  ...policyFile({}),
};

test('maps a tree and reports its faults, and nothing that is only news in a change', async () => {
  const { cli, server, stored, git } = await project({ ...SERVICE, ...FAULTY });
  const { status, json: task } = await cli(['audit', '--no-model', '--json']);

  expect(status).toBe(1);
  expect(task).toMatchObject({ kind: 'audit', state: 'awaiting-decision', verdict: 'blocked', files: [] });
  expect(task.findings.map(({ lens, rule, path, line }) => `${lens} ${rule} ${path}:${line}`).toSorted()).toEqual([
    'dependencies lockfile-source package-lock.json:1',
    'permissions container-privilege compose.yml:4',
    'permissions download-executed install.sh:2',
    'permissions workflow-injection .github/workflows/ci.yml:6',
    'secrets github api/names.py:1',
    'trust-boundary shell-injection api/files.py:7',
    'trust-boundary weak-randomness src/auth/tokens.js:2',
  ]);
  expect(task.findings.filter(({ title, detail }) => /\b(added|now)\b/.test(title + detail))).toEqual([]);
  expect(stored()).not.toContain(TOKEN);
  expect([server.requests, git('status', '--porcelain')]).toEqual([[], '']);

  const { json: files } = await cli(['coverage', task.id, '--json']);
  expect(files.find(({ path }) => path === 'api/files.py')).toMatchObject({
    language: 'python',
    imports: ['api/names.py'],
    entries: [{ line: 5, kind: 'route' }],
    sinks: [{ line: 7, danger: 'shell', open: true }],
    lenses: ['secrets', 'permissions', 'trust-boundary'],
  });
  expect(files.find(({ path }) => path === 'logo.png')).toMatchObject({ exempt: 'binary', gap: null });
});

test('is clear only for code that was covered', async () => {
  const { api } = await supervised({
    'tool/main.go': 'package main\n\nfunc main() {}\n',
    'broken/a.js': 'function ( {\n',
    'docs/guide.md': '# Guide\n',
    'auth/login.js': 'export const login = () => true;\n',
    ...policyFile({ risks: [{ name: 'auth', paths: ['auth/**'], lenses: ['auth-crypto'] }] }),
  });
  const audit = async (scope) => (await api.audit({ brief: { scope: [scope], noModel: true } })).done;

  const clear = await audit('src');
  expect(clear).toMatchObject({ verdict: 'clear', reasons: [] });
  expect((await api.accept({ id: clear.id })).state).toBe('accepted');
  await expect(api.rollback({ id: clear.id })).rejects.toThrow('nothing to roll back');
  for (const [scope, reason] of [
    ['tool', 'no model-free lens follows data in go'],
    ['broken', 'its syntax cannot be read at line 1'],
    ['docs', 'The scope holds no code'],
    ['auth', 'The policy requires the auth-crypto lens'],
  ])
    expect(await audit(scope)).toMatchObject({ verdict: 'incomplete', reasons: [expect.stringContaining(reason)] });
  await expect(api.audit({ brief: { scope: ['src', 'lbi'], noModel: true } })).rejects.toThrow('"lbi" matches no file');
});
