import { readdirSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { sha256 } from '../../../src/supervisor/export/bundle-file.ts';
import { finish } from '../../fixtures/messages-server.ts';
import { CALCULATOR, FIX, FIXED, policyFile, PROVING_TEST, supervised } from '../../fixtures/project.ts';
import { reproduce, underReview, upheld } from '../../fixtures/review.ts';
import { diskState } from '../../fixtures/workspace.ts';
import { SLOW } from '../../fixtures/slow.ts';

/** Another machine: its own clone and state folder. */
async function receiver(files) {
  const there = await supervised(files);
  const file = join(there.folder, 'sent.countersign');
  const receive = (text) => {
    writeFileSync(file, text);
    return there.api.openBundle({ file });
  };
  return { ...there, file, receive };
}

/** What someone who knows the format can do: edit a bundle, and hash it anew. */
function forged(text, edit) {
  const bundle = JSON.parse(text);
  edit(bundle.content);
  return JSON.stringify({ ...bundle, sha256: sha256(JSON.stringify(bundle.content)) });
}

test('a reviewer elsewhere sees the same findings, evidence, diff and comments, and nothing runs', async () => {
  const { review, api, textOf } = await underReview({ challenger: [reproduce(), upheld] });
  const { id } = await review({ noChecks: false });
  await api.comment({ id, text: 'Is this so?', finding: 'f1' });
  const sent = await api.confirm({ id, findings: ['f1'], reason: 'It is.' });
  const there = await receiver({ 'src/add.js': FIXED });
  const before = diskState(there.root, []);

  const opened = await there.receive(await api.export({ id, format: 'bundle' }));
  expect(opened).toMatchObject({ kind: 'review', state: 'awaiting-decision', verdict: 'blocked', checks: [] });
  expect(opened.findings).toEqual(sent.findings);
  expect(opened.findings[0].grade).toBe('reproduced');
  expect(opened.report).toEqual(sent.report);
  expect(opened.lenses.map(({ status }) => status)).toEqual(sent.lenses.map(({ status }) => status));
  expect(opened.comments).toMatchObject([{ by: sent.owner, text: 'Is this so?', finding: 'f1' }]);
  expect(await there.api.diff({ id: opened.id })).toEqual(await api.diff({ id }));
  for (const evidence of opened.evidence) {
    expect(evidence.elsewhere).toBe(true);
    expect((await there.api.evidence({ id: opened.id, evidence: evidence.id })).lines.join('\n')).toBe(
      await textOf(id, evidence.id),
    );
  }
  expect((await there.cli(['show', opened.id])).stdout).toMatch(/src\/add.js 2 \(made elsewhere\)[^]*rerun/);
  expect(await there.api.verify()).toMatchObject([{ ok: true }]);

  for (const act of [
    () => there.api.sendBack({ id: opened.id, findings: ['f1'] }),
    () => there.api.retry({ id: opened.id, lenses: ['correctness'] }),
    () => there.api.askLens({ id: opened.id, finding: 'f1', question: 'Why?' }),
  ])
    await expect(act()).rejects.toMatchObject({ code: 'from-bundle' });
  await there.api.accept({ id: opened.id, override: 'Approved.' });
  expect(diskState(there.root, [])).toEqual(before);
  expect(there.server.requests).toEqual([]);
  expect(await there.api.lensStats()).toEqual([]);
});

test("a rerun takes over a model's finding, runs its reproduction here, and lets it be sent back", async () => {
  const { review, api, read } = await underReview({ challenger: [reproduce(), upheld] });
  const sent = await review({ noChecks: false });
  await api.attest({ id: sent.id, text: 'Seen on staging too.' });
  expect(await api.export({ id: sent.id, format: 'markdown' })).toMatch(
    /The test:[^]*import assert[^]*own word: Seen on staging/,
  );
  const there = await receiver({ 'src/add.js': FIXED });
  const opened = await there.receive(await api.export({ id: sent.id, format: 'bundle' }));
  expect(opened.evidence.at(-1)).toMatchObject({ kind: 'attestation', title: 'Seen on staging too.', elsewhere: true });

  const rerun = await (await there.api.rerun({ id: opened.id })).done;
  const [fate] = rerun.comparison.fates;
  expect([rerun.verdict, fate.finding, fate.reason]).toEqual(['blocked', 'f1', 'Its reproduction still fails.']);
  const isLocal = (id) => !rerun.evidence.find((one) => one.id === id).elsewhere;
  expect(rerun.findings[0].evidence.filter(isLocal)).toEqual([fate.rerun.evidence]);
  expect(rerun.findings[0].fingerprint).not.toBe(sent.findings[0].fingerprint);
  expect(await there.api.readText({ tree: rerun.resultTree, path: 'src/add.js' })).toBe(read('src/add.js'));

  const agent = { command: "sed -i 's/Math.abs(b)/b/' src/add.js" };
  const fix = await (await there.api.sendBack({ id: rerun.id, findings: ['f1'], agent })).done;
  expect(fix.comparison.fates).toMatchObject([{ outcome: 'resolved', reason: 'Its reproduction now passes.' }]);
  expect(fix.evidence.find(({ kind }) => kind === 'reproduction').elsewhere).toBe(true);
});

test("a bundle is never clear, and one action reruns the checks by the receiver's own rules", SLOW, async () => {
  const implementer = [FIX, PROVING_TEST, finish('A claim of mine.')];
  const { fix, api } = await supervised({ 'other.txt': 'Not part of the change.\n' }, { implementer });
  const sent = await fix({ noChecks: false });
  const text = await api.export({ id: sent.id, format: 'bundle' });
  expect(JSON.parse(text).content.files.map(({ path }) => path)).toEqual(['src/add.js', 'test/sum.test.js']);
  expect(text).not.toMatch(/A claim of mine|other\.txt/);

  const there = await receiver({ 'other.txt': 'Not part of the change.\n' });
  const opened = await there.receive(text);
  expect([sent.verdict, opened.verdict]).toEqual(['clear', 'incomplete']);
  const rerun = await (await there.api.recheck({ id: opened.id })).done;
  expect(rerun).toMatchObject({ verdict: 'clear', proof: 'proven', bundle: null, resultTree: sent.resultTree });
  expect(rerun.notices).toEqual([expect.stringContaining('byte for byte')]);
  expect(there.read('src/add.js')).toBe(CALCULATOR['src/add.js']);

  const [[path, policy]] = Object.entries(policyFile({ checks: [{ id: 'theirs', run: 'echo theirs' }] }));
  const version = (content) => ({ mode: '100644', base64: btoa(content) });
  const hostile = await there.receive(
    forged(text, (content) => {
      content.report.results[0].command = 'echo theirs';
      content.files.push({ path, before: version(policy), after: version(`${policy}\n`) });
    }),
  );
  const { json } = await there.cli(['rerun', hostile.id, '--json']);
  expect(json.checks.map(({ run }) => run)).toEqual(['npm test']);
  there.write({ [path]: `${policy}\n` });
  await expect(there.api.rerun({ id: hostile.id })).rejects.toMatchObject({ code: 'own-rules' });
});

test('a damaged, forged, newer or oversized bundle is refused, and leaves no task', async () => {
  const { review, api } = await underReview();
  const text = await api.export({ id: (await review()).id, format: 'bundle' });
  const { receive, file, api: theirs, home } = await receiver();
  const account = (content) => content.findings[0].accounts[0];
  const withPath = (path) => forged(text, (content) => (content.files[0].path = path));
  const cases = [
    ['cut short', text.slice(0, -100)],
    ['not a Countersign bundle', '[]'],
    ['does not match its hash', text.replace('"high"', '"low"')],
    ['newer Countersign', text.replace('"version":1', '"version":2')],
    ['a field that no bundle has', forged(text, (content) => (content.checks = [{ id: 'x', run: 'true' }]))],
    ['a field that no bundle has', forged(text, (content) => (account(content).agent = 'x'))],
    ['a text of its evidence', forged(text, ({ texts }) => (texts[Object.keys(texts)[0]] += 'x'))],
    ['evidence that it lacks', forged(text, (content) => (content.evidence = []))],
    ['fingerprint', forged(text, (content) => (account(content).fingerprint = '../../x'))],
    ['a line that no file has', forged(text, (content) => (account(content).line = -1))],
    ['malformed id', forged(text, ({ findings }) => findings.push(findings[0]))],
    ['inside a file', forged(text, ({ files }) => files.push({ ...files[0], path: `${files[0].path}/x` }))],
    ...['../x', '/x', '.git/hooks/x', 'a/.GIT/config', '..\\x', 'a\0b', ''].map((one) => ['not a path', withPath(one)]),
  ];
  for (const [cause, bad] of cases) await expect(receive(bad), cause).rejects.toThrow(cause);
  truncateSync(file, 65e6);
  await expect(theirs.openBundle({ file })).rejects.toMatchObject({ code: 'bundle-too-large' });
  await expect(theirs.openBundle({ file: join(file, '..') })).rejects.toMatchObject({ code: 'bad-file' });
  expect(readdirSync(home, { recursive: true }).slice(1)).toEqual([expect.stringMatching(/checkout\.json$/)]);
  expect((await receive(JSON.stringify(JSON.parse(text), null, 2))).findings).toHaveLength(1);
});
