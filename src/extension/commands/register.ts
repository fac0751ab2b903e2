import * as vscode from 'vscode';
import { Failure } from '../../record/failure.ts';
import { TaskAction } from '../../record/panel.ts';
import type { Supervisor } from '../../supervisor/supervisor.ts';
import type { Editor } from '../editor.ts';
import { editPrices } from '../models/picker.ts';
import { notify, reportingFailures } from '../notify.ts';
import { showOverview } from '../panel/overview-panel.ts';
import { createPolicy, explainCommand, runDoctor } from './policy.ts';
import { cleanUp, exportAuditLog } from './records.ts';
import { delegate, openSample, replay, reviewChanges } from './start.ts';
import { openTask, runTaskCommand } from './task-actions.ts';

type Command = (target?: unknown) => unknown;

/** The core refuses too. Refusing here saves the person from typing a goal first. */
function trusted(command: Command): Command {
  return () => {
    if (vscode.workspace.isTrusted) return command();
    throw new Failure('refused', 'restricted', 'Nothing runs in Restricted Mode. Trust this folder to go on.');
  };
}

export function registerCommands(editor: Editor): vscode.Disposable {
  const output = vscode.window.createOutputChannel('Countersign Doctor');
  const inRepository = (work: (supervisor: Supervisor) => unknown) => async () => {
    const supervisor = await editor.repositories.pick();
    if (supervisor) await work(supervisor);
  };
  const commands: Record<string, Command> = {
    delegate: trusted(inRepository((supervisor) => delegate(editor, supervisor))),
    replay: trusted(inRepository((supervisor) => replay(editor, supervisor))),
    review: trusted(inRepository((supervisor) => reviewChanges(editor, supervisor))),
    createPolicy: trusted(inRepository(createPolicy)),
    explainCommand: trusted(inRepository(explainCommand)),
    cleanUp: trusted(inRepository(cleanUp)),
    doctor: trusted(() => runDoctor(editor, output)),
    overview: inRepository((supervisor) => showOverview(editor, supervisor)),
    exportAuditLog: inRepository(exportAuditLog),
    openTask: (target) => openTask(editor, target),
    openSample: () => openSample(editor),
    refresh: () => editor.repositories.refresh(),
    setUpModel: () => editor.models.setUp(),
    chooseModel: () => editor.models.choose(),
    editPrices,
    setApiKey: async () => (await editor.models.askForKey()) && notify('info', 'The API key is saved.'),
    clearApiKey: () => editor.models.clearKey(),
  };
  for (const action of TaskAction.options) commands[action] = (target) => runTaskCommand(editor, action, target);
  const registered = Object.entries(commands).map(([name, command]) =>
    vscode.commands.registerCommand(`countersign.${name}`, (target) => reportingFailures(() => command(target))),
  );
  return vscode.Disposable.from(output, ...registered);
}
