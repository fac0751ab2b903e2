import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import * as vscode from 'vscode';
import { Supervisor } from '../../src/supervisor/supervisor.ts';
import { Person } from './person.ts';

const WAIT_LIMIT_MS = 90_000;

/** Waits until `look` gives something truthy, and gives that. */
export async function until(look) {
  for (const end = Date.now() + WAIT_LIMIT_MS; Date.now() < end; await sleep(50)) {
    const found = await look();
    if (found) return found;
  }
  throw new Error(`This never came true: ${look}`);
}

/** The sample shop in the window, the extension's commands, and a second supervisor that reads the same ledgers. */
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
    shop.supervisor = await Supervisor.open(shop.root, { assets: join(shop.extension.extensionPath, 'dist') });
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
    return (await this.supervisor.run({ goal: 'Change it', agent, noModel: true, noChecks: true, ...brief })).done;
  }

  /** Runs one of the extension's commands on a task, and gives the task as it is afterwards. */
  async act(action, { id }) {
    await vscode.commands.executeCommand(`countersign.${action}`, { root: this.root, id });
    return this.supervisor.show(id);
  }

  /** The newest task, once it holds. */
  newest(holds) {
    return until(async () => (await this.supervisor.list()).tasks.slice(0, 1).find(holds));
  }
}
