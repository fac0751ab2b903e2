import * as vscode from 'vscode';
import * as z from 'zod';
import { Failure } from '../../record/failure.ts';
import { TaskAction, TaskAddress } from '../../task/panel/actions.ts';
import type { Api } from '../../api/client.ts';
import { explorerOrigin, type Origin, selectionOrigin } from '../brief/origins.ts';
import type { Editor } from '../editor.ts';
import { editPrices } from '../models/picker.ts';
import { reportingFailures } from '../notify.ts';
import { LeadPanels } from '../panel/lead-panels.ts';
import { findingCommands } from './findings.ts';
import { editLocalSetup } from './local-setup.ts';
import { runDoctor } from './doctor.ts';
import { createPolicy } from './policy.ts';
import { cleanUp, exportAuditLog } from './records.ts';
import { audit, delegate, replay, reviewAtOnce, reviewBranch, reviewChanges } from './start.ts';
import { answer } from './steering.ts';
import { addressIn, onTask } from './subject.ts';
import { openTask, runRequest, runTaskCommand, updateReview } from './task-actions.ts';
import { openBundle } from './export.ts';
import { openManual, openSample, openWalkthrough } from './walkthrough.ts';
import type { PersonRequest } from '../panel/review-panels.ts';
import { fileCommands } from './files.ts';
import { finishMerge } from './merge-editor.ts';
import { mention } from './say.ts';
import { connectAgent, endTurns } from './connect.ts';

type Command = (...args: unknown[]) => unknown;

const Asked = z.object({ question: z.string() });

/** The core refuses too. Refusing here saves the person from typing a goal first. */
function trusted(command: Command): Command {
  return (...args) => {
    if (vscode.workspace.isTrusted) return command(...args);
    throw new Failure('refused', 'restricted', 'Nothing runs in Restricted Mode. Trust this folder to go on.');
  };
}

export function registerCommands(editor: Editor): vscode.Disposable {
  const output = vscode.window.createOutputChannel('Countersign Doctor');
  const inRepository = (work: (api: Api) => unknown) => async () => {
    const api = await editor.repositories.pick();
    if (api) await work(api);
  };
  const lead = new LeadPanels(editor);
  const permissions = trusted(inRepository(({ root }) => lead.open(root, 'Permissions')));
  const commands: Record<string, Command> = {
    ...findingCommands(editor),
    ...fileCommands(editor),
    takePart: (address, request) => runRequest(editor, TaskAddress.parse(address), request as PersonRequest),
    finishMerge,
    connect: trusted(inRepository((api) => connectAgent(editor, api))),
    endTurn: trusted(async (row) => {
      const root = addressIn(row)?.root;
      const api = await (root ? editor.repositories.at(root) : editor.repositories.pick());
      if (api) await endTurns(editor, api);
    }),
    mention: () => mention(editor),
    updateReview: trusted(() => updateReview(editor)),
    reviewAtOnce: trusted(inRepository((api) => reviewAtOnce(editor, api))),
    delegate: trusted(() => delegate(editor)),
    delegateSelection: trusted(() => delegate(editor, selectionOrigin())),
    delegateFiles: trusted((clicked, selected) => delegate(editor, explorerOrigin(clicked, selected))),
    delegateProblem: trusted((origin) => delegate(editor, origin as Origin)),
    auditFolder: trusted((clicked, selected) => audit(editor, explorerOrigin(clicked, selected))),
    reviewBranch: trusted(inRepository((api) => reviewBranch(editor, api))),
    answer: (target) =>
      onTask(
        editor,
        target,
        ({ task }) => task.questions.length > 0,
        (subject) => answer(subject, Asked.safeParse(target).data?.question),
      ),
    getStarted: () => openWalkthrough(editor),
    openManual: () => openManual(editor),
    replay: trusted(inRepository((api) => replay(editor, api))),
    review: trusted(inRepository((api) => reviewChanges(editor, api))),
    createPolicy: trusted(inRepository(createPolicy)),
    localSetup: trusted(inRepository(editLocalSetup)),
    explainCommand: permissions,
    permissions,
    lensRecords: inRepository(({ root }) => lead.open(root, 'Lenses')),
    cleanUp: trusted(inRepository(cleanUp)),
    doctor: trusted(() => runDoctor(editor, output)),
    overview: inRepository(({ root }) => lead.open(root, 'Tasks')),
    exportAuditLog: inRepository(exportAuditLog),
    openBundle: trusted((clicked) => openBundle(editor, clicked)),
    openTask: (target) => openTask(editor, target),
    openSample: () => openSample(editor),
    refresh: () => editor.repositories.refresh(),
    setUpModel: () => editor.models.setUp(),
    chooseModel: () => editor.models.choose(),
    editPrices,
    setApiKey: () => editor.models.askForKey(),
    clearApiKey: () => editor.models.clearKey(),
  };
  for (const action of TaskAction.options) commands[action] = (target) => runTaskCommand(editor, action, target);
  const registered = Object.entries(commands).map(([name, command]) =>
    vscode.commands.registerCommand(`countersign.${name}`, (...args) => reportingFailures(() => command(...args))),
  );
  return vscode.Disposable.from(output, lead, ...registered);
}
