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
  return JSON.parse(await api.export({ id, format: 'sarif' })).runs[0].results[0];
}

const lineOf = ({ physicalLocation }) => physicalLocation.region.startLine;

test('a review without a model exports its flow to SARIF, from the read to the sink, on a changed line', async () => {
  const { codeFlows, locations } = await exported();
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
  expect((await exported()).partialFingerprints).toEqual({ 'countersign/v1': '2b6f78cb841be6aee610' });
});
