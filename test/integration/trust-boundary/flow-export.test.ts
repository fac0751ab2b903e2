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
