import { expect, test } from 'vitest';
import { supervised } from '../../fixtures/project.ts';

const server = (dir) => `module.exports = (app) => {
  app.get('/a', (req) => {
    const dir = ${dir};
    run('ls ' + dir);
  });
};
function run(command) {
  exec(command);
}
`;

async function exported() {
  const { api, write } = await supervised({ 'list.js': server("'.'") }, {});
  write({ 'list.js': server("req.query['dir']") });
  const { id } = await (await api.review({ brief: { noChecks: true, noModel: true } })).done;
  return JSON.parse(await api.export({ id, format: 'sarif' })).runs[0];
}

const lineOf = ({ physicalLocation }) => physicalLocation.region.startLine;

test('a review without a model exports its flow to SARIF, from the read to the sink, on a changed line', async () => {
  const { results, tool } = await exported();
  const [{ codeFlows, locations }] = results;
  expect(tool.driver.rules[0].properties.tags).toEqual(['security', 'external/cwe/cwe-078']);
  expect(locations.map(lineOf)).toEqual([3]);
  expect(
    codeFlows[0].threadFlows[0].locations.map(({ location }) => [lineOf(location), location.message.text]),
  ).toEqual([
    [3, "`req.query['dir']` comes from the request"],
    [4, 'It is built into a longer text'],
    [4, 'It is passed to `run`'],
    [8, 'It reaches exec'],
  ]);
});

test('a flow has the fingerprint under which its dismissals are stored', async () => {
  expect((await exported()).results[0].partialFingerprints).toEqual({ 'countersign/v1': '2b6f78cb841be6aee610' });
});

test('a dismissal for one route leaves a new route to the same helper blocked', async () => {
  const { api, write } = await supervised({}, {});
  const review = async () => (await api.review({ brief: { noChecks: true, noModel: true } })).done;
  const code = "function run(c) { exec(c); }\napp.get('/admin', (req) => run(req.query.job));\n";
  write({ 'app.js': code });
  await api.dismiss({ id: (await review()).id, findings: ['f1'], reason: 'Admins only.' });
  write({ 'app.js': `${code}app.post('/public', (req) => run(req.query.job));\n` });
  const { verdict, findings } = await review();
  expect([verdict, findings.map(({ line, status }) => `${line} ${status}`).sort()]).toEqual([
    'blocked',
    ['2 dismissed', '3 open'],
  ]);
});

const EXPRESS = `app.get('/ping', requireAdmin, (req) => {
  if (!req.user.isAdmin) return;
  hosts.forEach(() => exec('ping ' + req.query.h));
});
app.get('/other', () => 1);
`;
const FLASK = `import os
from flask import request
@app.route("/a")
@login_required
def a():
    d = request.get_json()
    c = "host " + d["h"].replace(";", "")
    os.system(c)
def other():
    return 1
`;

test.each([
  [
    'app.js',
    EXPRESS,
    [
      ['requireAdmin, ', ''],
      ['  if (!req.user.isAdmin) return;\n', ''],
    ],
  ],
  [
    'app.py',
    FLASK,
    [
      ['@login_required\n', ''],
      ['.replace(";", "")', ''],
      ['"host "', '"rm "'],
      ['    os.sy', '    c += d["x"]\n    os.sy'],
    ],
  ],
])('a dismissal in %s holds until the code that was judged changes', async (path, code, edits) => {
  const { api, write } = await supervised({ 'requirements.txt': 'flask\n' }, {});
  async function review(text) {
    write({ [path]: text });
    return (await api.review({ brief: { noChecks: true, noModel: true } })).done;
  }
  const statusAfter = async (text) => (await review(text)).findings.map(({ status }) => status);
  await api.dismiss({ id: (await review(code)).id, findings: ['f1'], reason: 'Guarded.' });
  expect(await statusAfter(`\n${code.replace(' 1', ' 2').replace('\n  ', '\n\n  ')}`)).toEqual(['dismissed']);
  for (const [from, to] of edits) expect(await statusAfter(code.replace(from, to)), from).toEqual(['open']);
});
