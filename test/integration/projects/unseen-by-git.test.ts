import { expect, test } from 'vitest';
import { supervised } from '../../fixtures/project.ts';

const review = async (api) => (await api.review({ brief: { noModel: true, noChecks: true } })).done;
const raised = ({ findings }) => findings.map(({ severity, rule, path }) => `${severity} ${rule} ${path}`);

test('a module that the agent writes at an ignored path and loads is part of the change, and blocks until it is taken in', async () => {
  const { fix, api, read } = await supervised({ '.gitignore': 'lib/\ndist/\n', 'src/built.ts': '' });
  const command = `mkdir -p src/lib/text dist; touch dist/built.js src/lib/scribble.js
    echo "export * from './text/index.js';" > src/lib/show.js; echo 'export const show = String;' > src/lib/text/index.js
    echo "export * from './lib/show.js'; export * from '../dist/built.js';" >> src/add.js`;

  const task = await fix({ agent: { command } });

  expect(task.files.map(({ path }) => path)).toEqual(['src/add.js', 'src/lib/show.js', 'src/lib/text/index.js']);
  expect([task.verdict, raised(task)]).toEqual([
    'blocked',
    ['high ignored-module src/lib/show.js', 'high ignored-module src/lib/text/index.js'],
  ]);
  for (const { id } of task.findings) await api.dismiss({ id: task.id, findings: [id], reason: 'I will add it.' });
  await api.accept({ id: task.id });
  expect(read('src/lib/text/index.js')).toContain('show');
  await api.rollback({ id: task.id });
  expect(() => read('src/lib/show.js')).toThrow('ENOENT');
});

test("a review says so when one's own change loads an ignored module, and not of one's own .worktreeinclude", async () => {
  const { api, write } = await supervised({ '.gitignore': 'lib/\n.env.test\n' });
  write({
    'app/main.py': 'from app.lib.show import show\n',
    'app/lib/show.py': '',
    '.worktreeinclude': '.env.test\n',
    '.env.test': '',
  });
  const task = await review(api);
  expect([raised(task), task.leftOut.map(({ path }) => path)]).toEqual([
    ['high ignored-module app/main.py'],
    ['app/lib'],
  ]);
});

test('a review names the files that a commit would hold otherwise, and the edits that git overlooks', async () => {
  const names = ['staged', 'same', 'removed', 'assumed', 'skipped', 'untouched'];
  const { api, write, git } = await supervised(Object.fromEntries(names.map((name) => [name, 'old\n'])));
  write({ staged: 'broken\n', same: 'new\n', intended: 'new\n' });
  git('add', 'staged', 'same');
  git('add', '-N', 'intended');
  git('rm', '-q', '--cached', 'removed');
  git('update-index', '--assume-unchanged', 'assumed', 'untouched');
  git('update-index', '--skip-worktree', 'skipped');
  write({ staged: 'mended\n', assumed: 'new\n', skipped: 'new\n' });

  expect((await review(api)).notices).toEqual([
    expect.stringMatching(/^The staged version of removed, staged is not .* a commit now would hold other bytes/),
    expect.stringMatching(/^Git is told to overlook your edits to assumed, skipped\./),
  ]);
});
