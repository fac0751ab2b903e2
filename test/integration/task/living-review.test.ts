// A review follows the files that it is about. Models are scripted.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { call, finish, report } from '../../fixtures/messages-server.ts';
import { FAULTY, underReview } from '../../fixtures/review.ts';

const unsafe = (name) => `export const ${name} = (req) => eval(req.query.${name});\n`;
const pathsOf = ({ findings }) => findings.map(({ path }) => path).toSorted();
const idAt = ({ findings }, path) => findings.find((one) => one.path === path).id;

/** A model-free review with a high finding in each of a.js, b.js and c.js. */
async function threeFindings() {
  const opened = await underReview();
  opened.write({ 'a.js': unsafe('a'), 'b.js': unsafe('b'), 'c.js': unsafe('c') });
  const task = await opened.review({ noModel: true });
  return { ...opened, task, id: task.id };
}

test("a recheck takes today's files, and tells resolved, still open and new findings apart", async () => {
  const { api, task, id, write, cli } = await threeFindings();
  write({ 'a.js': 'export const a = 1;\n', 'b.js': null, 'd.js': unsafe('d') });
  const { json } = await cli(['recheck', id, '--json']);
  expect([json.id, json.round, json.stale, pathsOf(json)]).toEqual([id, 2, false, ['c.js', 'd.js']]);
  const resolved = json.comparison.fates.filter(({ outcome }) => outcome === 'resolved').map(({ finding }) => finding);
  expect(resolved.toSorted()).toEqual([idAt(task, 'a.js'), idAt(task, 'b.js')].toSorted());
  expect((await cli(['show', id])).stdout).toMatch(/resolved/i);
  const markdown = await api.export({ id, format: 'markdown' });
  expect(markdown.match(/^f\d+ .* · new$/gm)).toEqual([expect.stringContaining('d.js')]);
  expect(markdown.split('### Resolved since round 1')[1]).toContain(`- ${idAt(task, 'a.js')} High`);
});

test('a confirmation and a comment stay on a finding that has not changed', async () => {
  const { api, task, id, write, recheck } = await threeFindings();
  const finding = idAt(task, 'c.js');
  await api.confirm({ id, findings: [finding], reason: 'I tried it.' });
  await api.comment({ id, finding, text: 'Parse it instead.' });
  write({ 'a.js': null });
  const next = await recheck(id);
  const kept = next.findings.find(({ path }) => path === 'c.js');
  expect(kept.decided).toMatchObject({ decision: 'confirmed', reason: 'I tried it.' });
  expect(next.comments).toMatchObject([{ finding: kept.id, text: 'Parse it instead.' }]);
});

test('an id from two rounds ago points to the finding as it is now', async () => {
  const { api, task, id, recheck } = await threeFindings();
  await recheck(id);
  const now = idAt(await recheck(id), 'c.js');
  await expect(api.confirm({ id, findings: [idAt(task, 'c.js')] })).rejects.toThrow(`raised again as ${now}.`);
  await expect(api.dismiss({ id, findings: [now], reason: 'REASON' })).rejects.toThrow('your own reason');
});

test('a comment needs a line that exists, and quotes it once the file has changed', async () => {
  const { api, id, write, recheck, server, requestsOf } = await threeFindings();
  const at = { path: 'a.js', side: 'result', line: 1 };
  await expect(api.comment({ id, text: 'Why?', at: { ...at, line: 3 } })).rejects.toThrow('a.js has no line 3');
  await api.comment({ id, text: 'Why?', at });
  write({ 'a.js': `// Moved down\n${unsafe('a')}` });
  await recheck(id);
  expect(await api.export({ id, format: 'markdown' })).toContain('a.js:1 as of round 1');
  server.script.implementer = [finish()];
  await (
    await api.sendBack({ id })
  ).done;
  expect(JSON.stringify(requestsOf('implementer')[0].body)).toContain('in round 1, where it read: export const a =');
});

test('a review is stale while its files differ by a byte, and approving it says so', async () => {
  const { api, review, write, cli } = await underReview();
  const { id, stale } = await review({ noModel: true });
  write({ 'src/add.js': `${FAULTY} ` });
  expect([stale, (await api.show({ id })).stale, (await api.list()).tasks[0].stale]).toEqual([false, true, true]);
  expect((await cli(['show', id])).stdout).toContain('its evidence is stale');
  expect(await api.export({ id, format: 'markdown' })).toContain('stale');
  write({ 'src/add.js': FAULTY });
  expect((await api.show({ id })).stale).toBe(false);
  write({ 'other.txt': 'x' });
  expect((await cli(['accept', id])).stdout).toContain('had changed');
});

test("a branch's review is stale when the branch moves, and a recheck takes its new head", async () => {
  const { api, git, commit, write, recheck } = await underReview();
  git('checkout', '-qb', 'feature');
  commit();
  const brief = { noModel: true, noChecks: true };
  const { id } = await (await api.review({ brief, base: 'feature~1', head: 'feature' })).done;
  write({ 'a.js': unsafe('a') });
  expect((await api.show({ id })).stale).toBe(false);
  commit();
  expect((await api.show({ id })).stale).toBe(true);
  expect(await recheck(id)).toMatchObject({ stale: false, verdict: 'blocked' });
});

test('several findings are dismissed or confirmed at once, or none, and a dismissal counts once', async () => {
  const { api, id, cli, recheck, review } = await threeFindings();
  const decisions = async () => (await api.show({ id })).findings.map(({ decided }) => decided?.decision);
  expect((await cli(['dismiss', id, 'f1', 'f9', 'Only we call it.'])).status).toBe(2);
  expect(await decisions()).toEqual([undefined, undefined, undefined]);
  await cli(['confirm', id, 'f2', 'f3']);
  await cli(['dismiss', id, 'f1', 'f2', 'Only we call it.']);
  expect(await decisions()).toEqual(['dismissed', 'dismissed', 'confirmed']);

  await recheck(id);
  await recheck(id);
  await review({ noModel: true });
  expect((await api.overview()).totals.dismissals).toBe(2);
});

test('an edit elsewhere in its file does not resolve a finding that was sent back', async () => {
  const breaking = call('write', { path: 'src/add.js', content: FAULTY });
  const { git, fix, sendBack, server } = await underReview({ implementer: [breaking, finish()] });
  git('checkout', '.');
  const { id } = await fix({ noModel: false });
  server.script.implementer = [call('edit', { path: 'src/add.js', old: 'ONE = 1', new: 'ONE = 1.0' }), finish()];
  server.script.correctness = () => report();
  expect(await sendBack(id, { findings: ['f1'] })).toMatchObject({
    verdict: 'blocked',
    comparison: { fates: [{ finding: 'f1', outcome: 'still-open' }] },
  });
});

test('every output has the same decision, reason and confirmation, and no path of the machine', async () => {
  const { api, id, cli, folder } = await threeFindings();
  await api.confirm({ id, findings: ['f1'], reason: 'I tried it' });
  await api.reject({ id, reason: 'Parse the input' });
  const file = join(folder, 'review.countersign');
  writeFileSync(file, await api.export({ id, format: 'bundle' }));
  const opened = await api.openBundle({ file });
  const exports = [await api.export({ id, format: 'markdown' }), await api.export({ id, format: 'sarif' })];

  for (const text of [...exports, (await cli(['show', id])).stdout, (await cli(['show', opened.id])).stdout]) {
    expect(text).toMatch(/Changes requested by .+ Parse the input/);
    expect(text).toContain('I tried it');
  }
  expect(exports.join()).not.toContain(folder);
  expect((await api.activity({ id: opened.id })).map(({ text }) => text)).toEqual([
    expect.stringContaining('Parse the input'),
  ]);
});
