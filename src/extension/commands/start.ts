import * as vscode from 'vscode';
import { Brief, literalScope } from '../../record/brief.ts';
import { Failure } from '../../record/failure.ts';
import { displayPath } from '../../record/path.ts';
import { nameSome } from '../../record/text.ts';
import type { Started, Supervisor } from '../../supervisor/supervisor.ts';
import type { Draft } from '../brief/draft.ts';
import { completeBrief } from '../brief/goal-prompt.ts';
import { type Origin, prefill } from '../brief/origins.ts';
import { pathIn } from '../checkout-paths.ts';
import type { Editor } from '../editor.ts';
import { agentCommand } from '../models.ts';
import { askText, busy, reportingFailures } from '../notify.ts';
import { offerSaveBeforeStart } from '../unsaved.ts';
import { pickBranch } from './branches.ts';
import { startRound } from './rounds.ts';

/** For each repository, a brief that was written for a fix that then did not start. It is offered again. */
const unused = new WeakMap<Supervisor, Brief>();

function draftOf({ models }: Editor, supervisor: Supervisor, rest: Pick<Draft, 'title' | 'kind' | 'brief' | 'range'>) {
  const plan = supervisor.plan();
  // A failure is reported where the plan is awaited.
  plan.catch(() => undefined);
  return { ...rest, supervisor, models, plan };
}

export async function delegate(editor: Editor, origin?: Origin): Promise<void> {
  const { models, repositories } = editor;
  const supervisor = await repositories.pick(origin?.uris[0]);
  if (!supervisor) return;
  const agent = agentCommand();
  const core = await repositories.core();
  const sample = await core.isSample(supervisor.root);
  if (!agent && !(await models.ready()) && !(await offerWaysWithoutModel(editor, supervisor, sample))) return;
  if (!(await offerSaveBeforeStart(supervisor.root))) return;
  const filled = origin && prefill(supervisor.root, origin);
  const written = filled ?? unused.get(supervisor) ?? (sample ? core.sampleBrief : { goal: '' });
  const brief = Brief.parse({ ...written, agent: agentCommand(), noModel: !(await models.ready()) });
  const draft = draftOf(editor, supervisor, { title: 'Delegate a Fix', kind: 'fix', brief });
  if (!(await completeBrief(draft, filled?.opening))) return;
  unused.set(supervisor, brief);
  if (await startRound(editor, supervisor, () => supervisor.run(brief))) unused.delete(supervisor);
}

/** True if the person has set up a model, so that delegating can go on. */
async function offerWaysWithoutModel(editor: Editor, supervisor: Supervisor, sample: boolean): Promise<boolean> {
  const scripted = "Needs no key. Only the model's turns are scripted; the sandbox, tests and review run live.";
  const setUp = {
    label: '$(key) Set Up a Model…',
    detail: "One of the editor's models, an API key or your own server.",
  };
  const watch = { label: '$(play) Replay the Sample Fix', detail: scripted };
  const open = {
    label: '$(beaker) Open the Sample',
    detail: 'A small project with a real bug, and a replay of its fix.',
  };
  const picked = await vscode.window.showQuickPick(sample ? [watch, setUp] : [setUp, open], {
    title: 'Delegate a Fix',
    placeHolder: 'A fix needs a model, and none is set up.',
  });
  if (picked === watch) await replay(editor, supervisor);
  if (picked === open) await openSample(editor);
  return picked === setUp && editor.models.setUp();
}

export async function replay(editor: Editor, supervisor: Supervisor): Promise<void> {
  if (!(await offerSaveBeforeStart(supervisor.root))) return;
  const { sampleBrief } = await editor.repositories.core();
  await startRound(editor, supervisor, () => supervisor.run(sampleBrief, { replay: true }));
}

export async function reviewChanges(editor: Editor, supervisor: Supervisor): Promise<void> {
  if (await offerSaveBeforeStart(supervisor.root)) await review(editor, supervisor, 'Review My Changes', '');
}

export async function reviewBranch(editor: Editor, supervisor: Supervisor): Promise<void> {
  const branches = await supervisor.branches();
  if (branches.length < 2) {
    throw new Failure('usage', 'no-branch', 'This repository has no second branch to compare. Fetch one first.');
  }
  const others = branches.filter(({ trunk }) => !trunk);
  const head = await pickBranch(others, 'Review Branch', 'Nothing is checked out. Fetch first to see the newest.');
  if (!head) return;
  const rest = branches.filter((branch) => branch !== head);
  const base = rest.find(({ trunk }) => trunk) ?? (await pickBranch(rest, 'Review Against'));
  if (!base) return;
  const range = { base: base.name, head: head.name };
  await review(editor, supervisor, `Review ${head.name}`, `${head.name}: ${head.subject}`, range);
}

async function review(editor: Editor, supervisor: Supervisor, title: string, goal: string, range?: Draft['range']) {
  const brief = Brief.parse({ goal, noModel: !(await editor.models.ready()) });
  if (!(await completeBrief(draftOf(editor, supervisor, { title, kind: 'review', brief, range })))) return;
  const started = await startRound(editor, supervisor, () => supervisor.review(brief, range));
  if (started) void reportingFailures(() => showDiffAfterwards(editor, supervisor, started));
}

/** A reviewer who has waited at the panel goes on to the diff, at its first finding. Anyone else is left alone. */
async function showDiffAfterwards({ panels, walk }: Editor, { root }: Supervisor, { id, done }: Started) {
  const task = await done.catch(() => undefined);
  if (task?.state !== 'awaiting-decision' || task.stopRequested || panels.active()?.id !== id) return;
  await walk.begin({ address: { root, id }, task, round: task });
}

/** With no origin, the person is asked for a folder. The plan then waits in the panel for their approval. */
export async function audit(editor: Editor, origin?: Origin): Promise<void> {
  const supervisor = await editor.repositories.pick(origin?.uris[0]);
  if (!supervisor) return;
  const paths = origin?.uris.flatMap((uri) => pathIn(supervisor.root, uri) ?? []) ?? (await askFolder());
  if (!paths || !(await offerSaveBeforeStart(supervisor.root))) return;
  const whole = paths.includes('');
  const brief = {
    goal: `Audit ${whole ? 'the whole repository' : nameSome(paths.map(displayPath))}`,
    scope: whole ? [] : paths.map(literalScope),
    noModel: !(await editor.models.ready()),
  };
  await startRound(editor, supervisor, () => supervisor.audit(brief));
}

async function askFolder(): Promise<string[] | undefined> {
  const prompt = "From the repository's root. Leave it empty for the whole repository.";
  const folder = await askText({ title: 'Audit Folder', prompt, placeHolder: 'src/auth' });
  return folder === undefined ? undefined : [folder.replaceAll('\\', '/').replace(/^\.?(\/+|$)|\/+$/g, '')];
}

export async function openSample({ repositories }: Editor): Promise<void> {
  const root = await busy('Countersign: creating the sample', async () => (await repositories.core()).createSample());
  const forceNewWindow = Boolean(vscode.workspace.workspaceFolders?.length);
  await vscode.commands.executeCommand('vscode.openFolder', vscode.Uri.file(root), { forceNewWindow });
}
