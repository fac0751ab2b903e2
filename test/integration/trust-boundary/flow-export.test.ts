import { expect, test } from 'vitest';
import { supervised } from '../../fixtures/project.ts';

test('a review without a model exports its flow to SARIF, from the source to the sink', async () => {
  const { api, write } = await supervised({}, {});
  write({ 'list.js': "app.get('/', (req) => {\n  const command = 'ls ' + req.query.dir;\n  exec(command);\n});\n" });
  const { id } = await (await api.review({ brief: { noChecks: true, noModel: true } })).done;
  const [{ codeFlows }] = JSON.parse(await api.export({ id, format: 'sarif' })).runs[0].results;
  const { locations } = codeFlows[0].threadFlows[0];
  expect(locations.map(({ location }) => location.physicalLocation.region.startLine)).toEqual([1, 2, 3]);
});
