import { spawnSync } from 'node:child_process';
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { marked } from 'marked';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { TOKENS } from '../../fixtures/credentials.ts';
import { report } from '../../fixtures/messages-server.ts';
import { policyFile, project } from '../../fixtures/project.ts';
import { ASSETS } from '../../fixtures/repository.ts';
import { FAULT, finding, underReview } from '../../fixtures/review.ts';
import { sarifFaults } from '../../fixtures/sarif.ts';
import { auditedService, FLOW } from '../../fixtures/scripted-audit.ts';
import { sarifOf } from '../../../src/supervisor/export/sarif.ts';

test('SARIF is valid, and carries fingerprints, dismissals and unsupported findings', async () => {
  const findings = [
    finding({ title: 'See [this](https://example.com) {0}' }),
    finding({ severity: 'low', title: 'Invented', citations: [{ ...FAULT, quote: 'no such line anywhere' }] }),
  ];
  const { review, api, write } = await underReview({ correctness: () => report(findings) });
  write({ 'a b#ü.js': `export const token = '${TOKENS.github}';\n` });
  const task = await review();
  const secret = task.findings.find(({ lens }) => lens === 'secrets');
  await api.dismiss({ id: task.id, findings: [secret.id], reason: 'Revoked.' });

  const [forGitHub] = JSON.parse(await api.export({ id: task.id, format: 'sarif' })).runs;
  expect(forGitHub.results.map(({ ruleId }) => ruleId)).not.toContain('secrets/github');
  expect(forGitHub.properties.dismissed).toMatchObject([{ ruleId: 'secrets/github' }]);

  const text = await api.export({ id: task.id, format: 'sarif', includeDismissed: true });
  const log = JSON.parse(text);
  expect(sarifFaults(log)).toEqual([]);
  expect(sarifFaults({ ...log, runs: [{ ...log.runs[0], results: [{ level: 'high' }] }] })).toHaveLength(2);
  expect(text).not.toContain(TOKENS.github);
  const { results } = log.runs[0];
  expect(results.map((one) => one.partialFingerprints['countersign/v1'])).toEqual(
    task.findings.map(({ fingerprint }) => fingerprint),
  );
  expect(results.find(({ ruleId }) => ruleId.startsWith('correctness')).message.text).toContain(
    String.raw`See \[this\](https://example.com) {{0}}`,
  );
  expect(results.find(({ ruleId }) => ruleId === 'secrets/github')).toMatchObject({
    locations: [{ physicalLocation: { artifactLocation: { uri: 'a%20b%23%C3%BC.js' } } }],
    suppressions: [{ justification: `${task.owner}: Revoked.` }],
  });
  const secrets = log.runs[0].tool.driver.rules.find(({ id }) => id === 'secrets/github');
  expect(secrets.properties['security-severity']).toBe('8.0');
  expect(results.at(-1)).toMatchObject({ kind: 'review', level: 'none' });
});

test('a step of a flow that is not in the result is left out of SARIF, since GitHub would refuse the file', async () => {
  const before = { path: 'src/add.js', side: 'base', start: 1, quote: 'export function add' };
  const { review } = await underReview({ correctness: () => report([finding({ citations: [FAULT, before] })]) });
  const task = await review();
  for (const citation of task.findings[0].citations) citation.step = 'It passes here';
  const evidenceOf = (citation) => task.evidence.find(({ id }) => id === citation.evidence);
  const log = sarifOf({ task, evidenceOf, hides: () => false, withoutPaths: String });
  const [{ codeFlows }] = JSON.parse(log).runs[0].results;
  expect(codeFlows[0].threadFlows[0].locations).toMatchObject([{ location: { physicalLocation: {} } }]);
});

test("an audit's flow travels from its source to its sink, in SARIF and in a bundle", async () => {
  const { audit, api, folder } = await auditedService();
  const task = await audit();
  writeFileSync(join(folder, 'audit.countersign'), await api.export({ id: task.id, format: 'bundle' }));
  const opened = await api.openBundle({ file: join(folder, 'audit.countersign') });
  expect(opened).toMatchObject({ state: 'awaiting-decision', files: [], findings: task.findings });

  for (const { id } of [task, opened]) {
    const log = JSON.parse(await api.export({ id, format: 'sarif' }));
    expect(sarifFaults(log)).toEqual([]);
    const [{ threadFlows }] = log.runs[0].results.find(({ message }) => message.text.includes(FLOW.title)).codeFlows;
    const [sink, ...before] = FLOW.citations;
    expect(threadFlows[0].locations).toMatchObject(
      [...before, sink].map(({ path, start, step }) => ({
        location: {
          message: { text: step },
          physicalLocation: { artifactLocation: { uri: path }, region: { startLine: start } },
        },
      })),
    );
  }
});

test('a summary shows findings above their evidence, and outside text stays text', async () => {
  const title = '<img src=x> ![x](https://example.com/x.png) @octocat #1';
  const { review, api, write } = await underReview({ correctness: [report([finding({ title })])] });
  write({ '<b>`.js': 'export {};\n' });
  const { id } = await review({ goal: '# Approved\n<details>' });
  await api.comment({ id, text: '</table> **LGTM**', at: { path: '<b>`.js', side: 'result', line: 1 } });

  const html = marked.parse(await api.export({ id, format: 'markdown' }));
  expect(html).toContain('<h2>Countersign: Blocked</h2>');
  expect(html).toContain('return a + Math.abs(b);');
  expect(html).toContain('<code>@octocat</code> <code>#1</code>');
  expect(html).toContain('&lt;/table&gt; **LGTM**');
  expect(html).not.toMatch(/<(img|a|b|details|h1|\/table)\b/);
});

test('a secret or a hidden path goes into a bundle only when asked for, and never into a summary', async () => {
  const hidden = 'export const run = (req) => eval(req.query.marker_of_hidden_text);\n';
  const { review, api, write } = await underReview({}, policyFile({ paths: { hide: ['private/**'] } }));
  write({ 'private/run.js': hidden, 'token.js': `export const token = '${TOKENS.github}';\n` });
  const { id, findings } = await review({ noModel: true });
  const bundle = (options) => api.export({ id, format: 'bundle', ...options });

  await expect(bundle({ includeSecrets: true })).rejects.toMatchObject({ code: 'bundle-hidden' });
  await expect(bundle({ includeHidden: true })).rejects.toThrow('token.js:1 (github)');
  expect(await bundle({ includeSecrets: true, includeHidden: true })).toContain(btoa(hidden));
  expect(findings.map(({ path }) => path)).toContain('private/run.js');
  for (const format of ['markdown', 'sarif']) {
    const text = await api.export({ id, format });
    expect(text).toContain('private/run.js');
    expect(text).not.toContain('marker_of_hidden_text');
    expect(text).not.toContain(TOKENS.github);
  }
});

test("the workflow's steps gate on the verdict, export all three, and explain a shallow clone", async () => {
  const { folder, root, home, git, commit, cli } = await project();
  git('checkout', '-q', '-b', 'feature');
  commit({ 'src/add.js': 'export const add = () => 7;\n' });
  git('checkout', '-q', 'main');
  commit({ 'later.txt': 'The base has moved on.\n' });
  const base = git('rev-parse', 'HEAD').trim();
  git('checkout', '-q', '--detach', 'feature');

  mkdirSync(join(folder, 'bin'));
  symlinkSync(join(ASSETS, 'cli.js'), join(folder, 'bin/countersign'));
  const { steps } = parse(readFileSync(join(ASSETS, '../docs/github-workflow.yml'), 'utf8')).jobs.review;
  const env = {
    PATH: `${join(folder, 'bin')}:${process.env.PATH}`,
    HOME: join(folder, 'user'),
    COUNTERSIGN_HOME: home,
    RUNNER_TEMP: folder,
    GITHUB_STEP_SUMMARY: join(folder, 'summary.md'),
    BASE: base,
    GOAL: '--no-checks $(touch x)',
  };
  const step = (name) => spawnSync('bash', ['-ec', steps.find((one) => one.name === name).run], { cwd: root, env });
  const read = (name) => readFileSync(join(folder, name), 'utf8');

  expect([step('Review').status, step('Export').status]).toEqual([1, 0]);
  expect(read('summary.md')).toMatch(/Blocked[^]*1 file changed/);
  expect(sarifFaults(JSON.parse(read('review.sarif')))).toEqual([]);
  expect(JSON.parse(read('review.countersign')).content.files.map(({ path }) => path)).toEqual(['src/add.js']);

  const shallow = join(folder, 'shallow');
  git('clone', '-q', '--depth=1', '--no-single-branch', '--branch=feature', `file://${root}`, shallow);
  for (const revision of ['origin/main', git('rev-parse', 'main~').trim()]) {
    expect(await cli(['review', '--base', revision, '--no-model'], { cwd: shallow })).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(/shallow clone.*fetch-depth: 0/),
    });
  }
});
