import * as vscode from 'vscode';
import type { Diagnosis } from '../../api/machine.ts';
import { messageOf } from '../../record/failure.ts';
import { diagnosisLabel } from '../../task/views/diagnosis.ts';
import type { Editor } from '../editor.ts';
import { busy } from '../notify.ts';

/** It only reads the settings: a request could cost money. */
async function examineModel({ models }: Editor): Promise<Diagnosis> {
  const row = { name: 'Model', ok: true, fix: null };
  try {
    const detail = await models.summary();
    if (detail) return { ...row, detail, fix: 'It was not tried.' };
    return {
      ...row,
      detail: 'None is set up.',
      fix: 'Review My Changes needs none. For the rest, run Set Up a Model: the editor takes no key from the environment.',
    };
  } catch (error) {
    return { ...row, ok: false, detail: messageOf(error) };
  }
}

/** The machine can be examined from any window. */
function examineFolders({ repositories: { problem } }: Editor): Diagnosis[] {
  if (!problem) return [];
  const ok = ['no-folder', 'no-repository'].includes(problem.code);
  return [{ name: 'Repository', ok, detail: problem.message, fix: null }];
}

/** The report is in an output channel, where the commands that mend a fault can be copied. */
export async function runDoctor(editor: Editor, output: vscode.OutputChannel): Promise<void> {
  const { appName, remoteName } = vscode.env;
  const name = `${appName} ${vscode.version}${remoteName ? ' (remote)' : ''}`;
  const rows = await busy('Countersign: trying the sandbox and a task', async () => {
    await editor.repositories.refresh();
    return editor.repositories.core().doctor(name, [await examineModel(editor), ...examineFolders(editor)]);
  });
  const lines = rows.map(
    (row) => `${diagnosisLabel(row).padEnd(6)} ${row.name}: ${row.detail}${row.fix ? `\n       ${row.fix}` : ''}\n`,
  );
  output.replace(lines.join(''));
  output.show();
}
