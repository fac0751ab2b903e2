import assert from 'node:assert/strict';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as vscode from 'vscode';
import { call, finish } from '../fixtures/messages-server.ts';
import { BUTTON } from './person.ts';
import { until } from './until.ts';

const write = (path) => call('write', { path, content: 'New\n' });
const BRIEF = /Delegate a Fix: Brief/;
const WITHOUT_CHECKS = [
  [/Delegate a Fix/, BUTTON],
  [BRIEF, 'Checks'],
  [/Checks/, ''],
  [BRIEF, 'Goal'],
];

export const delegating = {
  async 'a selection, a problem and a folder each fill in the goal and the scope'(shop) {
    const editor = await vscode.window.showTextDocument(shop.uri('src/cart.js'));
    editor.selection = new vscode.Selection(1, 0, 7, 0);
    shop.person.will([/\nIn src\/cart\.js:2-7, \n.*npm test \(detected\) · May change src\/cart\.js and tests/]);
    await shop.run('delegateSelection');

    const problems = vscode.languages.createDiagnosticCollection();
    const range = new vscode.Range(5, 2, 5, 8);
    problems.set(editor.document.uri, [Object.assign(new vscode.Diagnostic(range, 'Inexact'), { source: 'lint' })]);
    const { command } = await shop.quickFix(editor.document.uri, range, 'Delegate a Fix to Countersign');
    shop.person.will([/Fix “Inexact” \(lint\) at src\/cart\.js:6\./]);
    await vscode.commands.executeCommand(command.command, ...command.arguments);
    problems.dispose();

    shop.person.will([/\nIn src, \n.*May change src and tests/]);
    await shop.run('delegateFiles', shop.uri('src'), [shop.uri('src')]);
  },

  async 'every part of the whole brief reaches the task'(shop) {
    shop.model.script.implementer = [write('src/new.js'), finish()];
    shop.person.will(
      [/Delegate a Fix/, BUTTON],
      [/The implementer writes src and tests · no network.*The reviewer writes nothing/s, 'Must not touch'],
      [/Must Not Touch/, 'test/, *.sql'],
      [BRIEF, 'Security question'],
      [/Security Question/, 'Can a price be negative?'],
      [BRIEF, 'Checks'],
      [/Checks/, 'true'],
      [BRIEF, 'Lenses'],
      [/Lenses/, 'myself'],
      [/Model Lenses/, ['runtime']],
      [BRIEF, 'Budget'],
      [/Budget/, 'Dollars'],
      [/Budget: Dollars/, '0.5'],
      [BRIEF, 'Goal'],
      [/Checks: true .*Up to \$0\.50/, 'Add a file'],
    );
    await shop.run('delegateFiles', shop.uri('src'));
    const { brief, budget, checks, agents } = await shop.ended();
    assert.deepEqual(
      [brief.goal, brief.scope[0], brief.protect, brief.securityQuestion, budget.usd, checks.map(({ run }) => run)],
      ['Add a file', '/src', ['test/', '*.sql'], 'Can a price be negative?', 0.5, ['true']],
    );
    assert.deepEqual(
      agents.map(({ id }) => id),
      ['implementer', 'runtime'],
    );
  },

  async 'a note, a denial and an edit in the terminal reach a working implementer, once the policy has consent'(shop) {
    const policy = { commands: { ask: ['touch'] }, network: { allow: ['packages.example'] } };
    shop.commit({ '.countersign/policy.json': JSON.stringify(policy) });
    shop.model.script.implementer = [call('shell', { command: 'touch denied.txt' }), finish()];
    shop.person.will(...WITHOUT_CHECKS, [/Delegate a Fix/, 'Ask first'], [/packages\.example/, 'Allow']);
    await shop.run('delegate');
    const task = await shop.newest(({ questions }) => questions.length);

    await shop.act('openTerminal', task);
    const terminal = await until(() => vscode.window.terminals.find(({ name }) => name === `Scratch ${task.id}`));
    writeFileSync(join(terminal.creationOptions.cwd, 'by-hand.txt'), 'Mine\n');
    shop.person.will(
      [/Send a Note/, 'Mind the stamps'],
      [/implementer asks for approval.*touch denied\.txt.*policy\.json/s, 'Deny'],
      [/Reason for Denying/, 'Use another name'],
    );
    await shop.act('sendNote', task);
    await shop.act('answer', task);
    assert.deepEqual(
      (await shop.ended()).files.map(({ path }) => path),
      ['by-hand.txt'],
    );
    const last = shop.model.requests.findLast(({ agent }) => agent === 'implementer');
    assert.match(JSON.stringify(last.body.messages), /Use another name.*Mind the stamps/);
    await until(() => !vscode.window.terminals.includes(terminal));
  },

  async 'an escalation is answered with words, which the implementer reads'(shop) {
    shop.model.script.implementer = [call('escalate', { cause: 'conflict', question: 'Pence or cents?' }), finish()];
    shop.person.will(...WITHOUT_CHECKS, [/Delegate a Fix/, 'Ask me']);
    await shop.run('delegate');
    const task = await shop.newest(({ questions }) => questions.length);
    shop.person.will([/needs your decision.*Pence or cents/s, 'Reply'], [/Reply/, 'Cents, always']);
    await shop.act('answer', task);
    await shop.ended();
    assert.match(shop.model.requests.at(-1).results.join(), /Cents, always/);
  },

  async 'a spent budget is extended, and the implementer goes on from its work'(shop) {
    shop.model.script.implementer = [{ ...write('first.txt'), usage: { output_tokens: 160_000 } }];
    shop.person.will(...WITHOUT_CHECKS, [/Delegate a Fix/, 'Spend the budget']);
    await shop.run('delegate');
    const task = await shop.ended();
    shop.model.script.implementer = [write('second.txt'), finish()];
    shop.person.will([/Extend Budget/, '5']);
    await shop.act('extendBudget', task);
    const { files, budget } = await shop.ended(2);
    assert.deepEqual([files.map(({ path }) => path), budget.usd], [['first.txt', 'second.txt'], 5]);
  },

  async "when the core's process dies, its task is interrupted, and goes on in a new one"(shop) {
    shop.model.script.implementer = [write('first.txt'), { cut: 'hang' }];
    shop.person.will(...WITHOUT_CHECKS, [/Delegate a Fix/, 'Survive']);
    await shop.run('delegate');
    await until(() => shop.model.requests.length === 2);
    const task = await shop.newest(Boolean);
    const home = process.env.COUNTERSIGN_HOME;
    const lease = readdirSync(home, { recursive: true }).find((file) => file.endsWith(join(task.id, 'lease.json')));
    const { pid } = JSON.parse(readFileSync(join(home, lease), 'utf8'));
    assert.notEqual(pid, process.pid);
    process.kill(pid, 'SIGKILL');
    await until(() => shop.person.seen.some((message) => /process ended.*can be resumed/.test(message)));
    assert.equal((await shop.ended()).state, 'interrupted');

    shop.model.script.implementer = [write('second.txt'), finish()];
    await shop.act('resume', task);
    assert.deepEqual(
      (await shop.ended(2)).files.map(({ path }) => path),
      ['first.txt', 'second.txt'],
    );
  },

  async "Stop ends a request that the editor's model has not answered"(shop) {
    shop.model.script.implementer = [{ cut: 'hang' }];
    shop.person.will(...WITHOUT_CHECKS, [/Delegate a Fix/, 'Hang']);
    await shop.run('delegate');
    await until(() => shop.model.requests.length);
    await shop.act('stop', await shop.newest(Boolean));
    assert.equal((await shop.ended()).problem.code, 'stopped');
  },
};
