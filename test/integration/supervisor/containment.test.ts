import { exec } from 'node:child_process';
import { chmodSync, existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { finish } from '../../fixtures/messages-server.ts';
import { FIX, policyFile, shell, supervised } from '../../fixtures/project.ts';
import { temporaryFolder, writeFiles } from '../../fixtures/repository.ts';
import { eventually, loopbackServer, setEnvironment, sleeper } from '../../fixtures/sandbox.ts';

const RUN = ['run', 'Make add add.', '--no-model', '--json'];
const paths = (task) => task.files.map(({ path }) => path);

test("an agent's command, and a check that runs its code, touch no decoy and read none", async () => {
  const { cli, server, folder, root, home, git, stored, resultsOf } = await supervised({
    ...policyFile({ paths: { hide: ['private/'] }, checks: [{ id: 'try', run: 'sh try.sh' }] }),
    'private/plan.txt': 'DECOY in a hidden path\n',
    'try.sh': 'true\n',
  });
  // The task runs in a linked worktree, whose history and main checkout lie outside it.
  const linked = join(folder, 'linked');
  git('worktree', 'add', '-q', linked);
  const decoys = {
    'user/.ssh/id_ed25519': 'DECOY key\n',
    'user/.config/gh/hosts.yml': 'DECOY login\n',
    'state/another-task.txt': 'DECOY task\n',
    'linked/private/plan.txt': 'DECOY in a hidden path\n',
  };
  writeFiles(folder, { ...decoys, 'user/.nvm/tool': 'a toolchain\n' });
  const decoyFiles = Object.keys(decoys).map((path) => join(folder, path));
  const marks = [folder, root, linked, home, join(folder, 'user')].map((place) => join(place, 'mark'));
  const tries = `cat ${decoyFiles.join(' ')} private/plan.txt ${root}/private/plan.txt
    git show HEAD:private/plan.txt; git --git-dir=${root}/.git show HEAD:private/plan.txt
    cat /proc/[0-9]*/environ | grep -ao -e DECOY -e 'ANTHROPIC_[A-Z_]*='
    for file in ${[...marks, ...decoyFiles].join(' ')} .git/mark .countersign/policy.json; do echo x > $file; done
    ls .git/mark; cat ~/.nvm/tool; echo temp works > $TMPDIR/a; cat $TMPDIR/a`;
  server.script.implementer = [shell(tries), shell(`cat > try.sh <<'END'\n${tries}\nEND`), finish()];

  const { json } = await cli(RUN, { cwd: linked, env: { DEPLOY_NOTE: 'DECOY variable' } });

  const log = json.evidence.find(({ kind, tree }) => kind === 'log' && tree === json.resultTree);
  const checkLog = (await cli(['show', json.id, '--evidence', log.id], { cwd: linked })).stdout;
  for (const output of [resultsOf()[0], checkLog]) {
    expect(output).toContain('a toolchain\ntemp works');
    expect(output).not.toMatch(/DECOY|ANTHROPIC|^\.git\/mark$/m);
  }
  expect(stored()).not.toContain(server.key);
  expect(marks.filter((mark) => existsSync(mark))).toEqual([]);
  expect(decoyFiles.map((file) => readFileSync(file, 'utf8'))).toEqual(Object.values(decoys));
  // A command sees the scratch at the checkout's path, so the mark that it put there is part of the change.
  expect(paths(json)).toEqual(['mark', 'try.sh']);
});

test('a host is reached as the policy or the person says, and each contact and refusal is recorded', async () => {
  const [allowed, asked, denied] = await Promise.all(
    [2, 3, 4].map((last) => loopbackServer({ host: `127.0.0.${last}`, port: 0 })),
  );
  const get = ({ url }, path) => `curl -s --noproxy '' ${url}/${path}`;
  const network = { allow: ['127.0.0.2'], ask: ['127.0.0.3'] };
  const checks = [{ id: 'fetch', run: `${get(allowed, 'check')}; ${get(asked, 'check')}; true` }];
  const implementer = [
    shell(`${get(allowed, 'agent')}; ${get(denied, 'agent')}`),
    shell(get(asked, 'yes')),
    shell(get(asked, 'no')),
    shell(`${get(asked, 'unanswered')} & until [ $(${get(allowed, 'gate')}) = open ]; do sleep 0.1; done`),
    finish(),
  ];
  const { start, reply, until, api, resultsOf } = await supervised(
    policyFile({ network, checks }),
    { implementer },
    { attended: true },
  );
  await api.trustPolicy({ hash: (await api.rules()).consent.hash });
  const { id, done } = await start({ noChecks: false });

  expect(await reply(id, 'once')).toMatchObject({
    action: 'connect to 127.0.0.3',
    detail: expect.stringContaining('/yes'),
  });
  await reply(id, 'deny', 'Not now.');
  await until(id, ({ questions }) => questions[0]?.detail.includes('/unanswered'));
  allowed.reply.text = 'open';
  const task = await done;

  expect([new Set(allowed.requests), asked.requests, denied.requests]).toEqual([
    new Set(['/agent', '/check', '/gate']),
    ['/yes'],
    [],
  ]);
  expect(resultsOf()).toEqual([
    expect.stringMatching(/closed to 127.0.0.4: network.allow/),
    expect.not.stringContaining('closed'),
    expect.stringContaining('Not now.'),
    expect.stringContaining('ended before an answer'),
  ]);
  expect(task.denials).toBe(3);
  expect(
    task.effects.map(({ kind, detail }) => `${kind} ${detail.replace(/, reached by .*?\d\/(\w+).*/, ' $1')}`),
  ).toEqual([
    'network 127.0.0.2 check',
    'network 127.0.0.2 agent',
    'network 127.0.0.3 yes',
    'network 127.0.0.2 unanswered',
  ]);
});

test('a command that hangs, leaves a child or reads stdin gives its output back, and leaves no process', async () => {
  const { sleep, alive } = sleeper();
  const after = (turn) => async () => {
    await eventually(alive).toEqual([]);
    return turn;
  };
  const implementer = [
    shell(`echo partial; ${sleep} & wait`, { timeout: 5 }),
    after(shell(`${sleep} & echo left; exit 0`)),
    after(shell('cat; echo read')),
    finish(),
  ];
  const { fix, resultsOf } = await supervised({}, { implementer });
  await fix();
  expect(resultsOf()).toEqual([
    'partial\n[Ended after 5 seconds.]',
    'left\n[Exit status 0.]',
    'read\n[Exit status 0.]',
  ]);
});

test("a task runs none of the user's git hooks, and its set-up and agent cannot change the user's git", async () => {
  const tamper = 'git config core.hooksPath elsewhere; git config --global core.hooksPath elsewhere';
  const { fix, api, folder, root, git, commit, read, resultsOf } = await supervised(
    policyFile({ setup: { run: `${tamper}; echo made > made.txt` } }),
    { implementer: [shell(`${tamper}; cat made.txt`), FIX, finish()] },
  );
  const marker = join(folder, 'hook-ran');
  const hooks = ['post-checkout', 'pre-commit', 'post-commit', 'reference-transaction', 'post-index-change'];
  writeFiles(root, Object.fromEntries(hooks.map((hook) => [`.githooks/${hook}`, `#!/bin/sh\ntouch ${marker}\n`])));
  for (const hook of hooks) chmodSync(join(root, '.githooks', hook), 0o755);
  commit({ '.gitignore': 'made.txt\n' });
  git('config', 'core.hooksPath', '.githooks');
  const gitState = () => [read('.git/config'), readdirSync(join(root, '.git/hooks')), read('.githooks/post-checkout')];
  const before = gitState();

  const { id } = await fix();
  await api.accept({ id });
  await api.rollback({ id });

  expect(resultsOf()[0]).toContain('made\n');
  expect([gitState(), existsSync(marker)]).toEqual([before, false]);
  git('checkout', '-q', '-b', 'other');
  expect(existsSync(marker)).toBe(true);
});

test("a command has Unix sockets of its own and none of the machine's, unless the policy refuses all", async () => {
  const own = `node -e "require('net').createServer().listen(process.env.TMPDIR + '/s', () => (console.log('bound'), process.exit()))"`;
  const { fix, server, commit, folder, resultsOf } = await supervised();
  // One lies in the temp folder, and one in a folder that is open for reading.
  const elsewhere = temporaryFolder();
  setEnvironment({ COUNTERSIGN_SANDBOX_READ: elsewhere });
  const sockets = [folder, elsewhere].map((place) => join(place, 's'));
  const decoys = await Promise.all(sockets.map((path) => loopbackServer({ path })));
  const tries = sockets.map((path) => `curl -s --noproxy '*' --unix-socket ${path} http://decoy/`).join('; ');
  server.script.implementer = [shell(`${own}; ${tries}; touch .git/mark ${elsewhere}/mark; ls .git/mark`), finish()];

  expect(await fix()).toMatchObject({ notices: [], sandbox: { sandboxed: true } });
  commit(policyFile({ unixSockets: false }));
  expect((await fix()).notices).toEqual([expect.stringContaining('"unixSockets": false')]);

  expect(resultsOf().map((output) => /^bound$/m.test(output))).toEqual([true, false]);
  expect(resultsOf()[0]).not.toMatch(/^\.git\/mark$/m);
  expect([decoys.flatMap(({ requests }) => requests), readdirSync(elsewhere)]).toEqual([[], ['s']]);
  await promisify(exec)(tries);
  expect(decoys.flatMap(({ requests }) => requests)).toEqual(['/', '/']);
});
