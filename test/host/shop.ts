import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import * as vscode from 'vscode';
import { anthropicModel } from '../../src/models/anthropic.ts';
import { isRunning } from '../../src/record/task.ts';
import { openApi } from '../../src/api/connect.ts';
import { startMessagesServer } from '../fixtures/messages-server.ts';
import { QUIET } from '../fixtures/settings.ts';
import { Person } from './person.ts';
import { until } from './until.ts';

/** The sample shop in the window, the extension's commands, and a second core that reads the same ledgers. */
export class Shop {
  person = new Person();
  extension = vscode.extensions.getExtension('countersign.countersign');
  root = vscode.workspace.workspaceFolders[0].uri.fsPath;

  static async open() {
    const shop = new Shop();
    await shop.extension.activate();
    shop.git('config', 'user.name', 'Tester');
    shop.git('config', 'user.email', 'tester@example.com');
    shop.git('tag', 'start');
    shop.api = await openApi(shop.root, {
      assets: join(shop.extension.extensionPath, 'dist'),
      model: async () => anthropicModel({ apiKey: shop.model.key, baseURL: shop.model.url }),
    });
    shop.model = await startMessagesServer();
    for (const [name, value] of Object.entries({ ...QUIET, 'countersign.baseUrl': shop.model.url })) {
      await vscode.workspace.getConfiguration().update(name, value, true);
    }
    await shop.setKey();
    // VS Code draws our view, and so can trip over it, only while it shows.
    await shop.run('tasks.focus');
    return shop;
  }

  async reset() {
    for (const document of vscode.workspace.textDocuments.filter(({ isDirty }) => isDirty)) {
      await vscode.window.showTextDocument(document);
      await vscode.commands.executeCommand('workbench.action.revertAndCloseActiveEditor');
    }
    await vscode.commands.executeCommand('workbench.action.closeAllEditors');
    this.git('reset', '-q', '--hard', 'start');
    this.git('clean', '-qfd');
    this.person.forget();
    this.model.requests.length = 0;
    for (const agent of Object.keys(this.model.script)) delete this.model.script[agent];
  }

  async setKey() {
    this.person.will([/Set API Key/, this.model.key]);
    await vscode.commands.executeCommand('countersign.setApiKey');
  }

  git = (...args) => execFileSync('git', args, { cwd: this.root, encoding: 'utf8', stdio: 'pipe' });
  uri = (path) => vscode.Uri.file(join(this.root, path));
  read = (path) => readFileSync(join(this.root, path), 'utf8');

  write(files) {
    for (const [path, content] of Object.entries(files)) {
      mkdirSync(dirname(join(this.root, path)), { recursive: true });
      writeFileSync(join(this.root, path), content);
    }
  }

  commit(files) {
    this.write(files);
    this.git('add', '-A');
    this.git('commit', '-qm', 'Change');
  }

  /** Runs a fix to its end, with a shell command as its implementer. */
  async fix(command, brief = {}) {
    const agent = { command };
    return (await this.api.run({ brief: { goal: 'Change it', agent, noModel: true, noChecks: true, ...brief } })).done;
  }

  /** Runs one of the extension's commands on a task, and gives it as it is afterwards. An accept skips the checklist. */
  async act(action, { id }) {
    const { resultTree: tree } = await this.api.show({ id });
    await this.run(action, { root: this.root, id, tree, override: '' });
    return this.api.show({ id });
  }

  run(command, ...args) {
    return vscode.commands.executeCommand(`countersign.${command}`, ...args);
  }

  /** During `work`, the extension gets `stand` in place of one of VS Code's commands. */
  async replacing(command, stand, work) {
    const { executeCommand } = vscode.commands;
    vscode.commands.executeCommand = async (name, ...args) =>
      name === command ? stand(...args) : executeCommand(name, ...args);
    try {
      await work();
    } finally {
      vscode.commands.executeCommand = executeCommand;
    }
  }

  quickFix(uri, range, title) {
    return until(async () => {
      const actions = await vscode.commands.executeCommand('vscode.executeCodeActionProvider', uri, range);
      return actions.find((action) => action.title.startsWith(title));
    });
  }

  /** The newest task, once its round has ended. */
  ended(round = 1) {
    return this.newest((task) => task.round === round && !isRunning(task));
  }

  /** The newest task, once it holds. */
  newest(holds) {
    return until(async () => (await this.api.list()).tasks.slice(0, 1).find(holds));
  }
}
