import * as vscode from 'vscode';
import { Brief, literalScope } from '../../record/brief.ts';
import { Failure } from '../../record/failure.ts';
import { displayPath } from '../../record/path.ts';
import { nameSome } from '../../record/text.ts';
import type { Started, Api } from '../../api/client.ts';
import type { Draft } from '../brief/draft.ts';
import { startFromPrompt } from '../brief/goal-prompt.ts';
import { type Origin, prefill } from '../brief/origins.ts';
import { pathIn } from '../checkout-paths.ts';
import type { Editor, Subject } from '../editor.ts';
import { agentCommand } from '../models.ts';
import { askText, reportingFailures } from '../notify.ts';
import { offerSaveBeforeStart } from '../unsaved.ts';
import { pickBranch } from './branches.ts';
import { type Additions, startRound } from './rounds.ts';
import { openSample } from './walkthrough.ts';
import { capitalise } from '../../task/views/text.ts';

const LAST_COMMIT = { base: 'HEAD~1', head: 'HEAD' };

export const withAdditions = (brief: Brief, { budget }: Additions) => ({
  ...brief,
  budget: { ...brief.budget, ...budget },
});

function draftOf({ models, drafts }: Editor, api: Api, rest: Pick<Draft, 'title' | 'kind' | 'brief' | 'range'>) {
  const plan = api.rules();
  // A failure is reported where the plan is awaited.
  plan.catch(() => undefined);
  return { ...rest, api, models, drafts, plan };
}

export async function delegate(editor: Editor, origin?: Origin): Promise<void> {
  const { models, repositories } = editor;
  const api = await repositories.pick(origin?.uris[0]);
  if (!api) return;
  const agent = agentCommand();
  const sample = await repositories.core().sampleBrief(api.root);
  if (!agent && !(await models.ready()) && !(await offerWaysWithoutModel(editor, api, sample !== undefined))) return;
  if (!(await offerSaveBeforeStart(api.root))) return;
  const filled = origin && prefill(api.root, origin);
  const written = filled ?? sample ?? { goal: '' };
  const brief = Brief.parse({ ...written, agent: agentCommand(), noModel: !(await models.canReview()) });
  const draft = draftOf(editor, api, { title: 'Delegate a Fix', kind: 'fix', brief });
  const start = () => startRound(editor, api, (more) => api.run({ brief: withAdditions(brief, more) }));
  await startFromPrompt(draft, start, filled?.opening);
}

/** True if the person has set up a model, so that delegating can go on. */
async function offerWaysWithoutModel(editor: Editor, api: Api, sample: boolean): Promise<boolean> {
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
  if (picked === watch) await replay(editor, api);
  if (picked === open) await openSample(editor);
  return picked === setUp && editor.models.setUp();
}

export async function replay(editor: Editor, api: Api): Promise<void> {
  if (!(await offerSaveBeforeStart(api.root))) return;
  const brief = await editor.repositories.core().sampleBrief(api.root);
  if (!brief)
    throw new Failure('usage', 'no-replay', 'Only the sample has a replay. Run Countersign: Open the Sample.');
  await startRound(editor, api, () => api.run({ brief, replay: true }));
}

export async function reviewChanges(editor: Editor, api: Api): Promise<void> {
  if (await offerSaveBeforeStart(api.root)) await review(editor, api, 'Review My Changes', '');
}

/** A first result by one click, where that costs nothing. With nothing changed, it is about the last commit. */
export async function reviewAtOnce(editor: Editor, api: Api): Promise<void> {
  if (!(await offerSaveBeforeStart(api.root))) return;
  const hasFiles = (range?: Draft['range']) =>
    api.estimateReview({ brief: { noModel: true }, ...range }).then(
      ({ files }) => files.length > 0,
      () => false,
    );
  const range = !(await hasFiles()) && (await hasFiles(LAST_COMMIT)) ? LAST_COMMIT : undefined;
  const [title, goal] = range ? ['Review the Last Commit', 'The last commit'] : ['Review My Changes', ''];
  if (await editor.models.canReview()) return review(editor, api, title, goal, range);
  await startReview(editor, api, Brief.parse({ goal, noModel: true }), range);
}

export async function reviewBranch(editor: Editor, api: Api): Promise<void> {
  const branches = await api.branches();
  if (branches.length < 2) {
    throw new Failure('usage', 'no-branch', 'This repository has no second branch to compare. Fetch one first.');
  }
  const trunk = branches.find((one) => one.trunk);
  // A local `main` is seldom what is reviewed against `origin/main`.
  const isTrunk = ({ name }: { name: string }) => name === trunk?.name || `origin/${name}` === trunk?.name;
  const topics = branches.filter((one) => !isTrunk(one));
  const others = topics.length > 0 ? topics : branches.filter((one) => one !== trunk);
  const head = await pickBranch(others, 'Review Branch', 'Nothing is checked out. Fetch first to see the newest.');
  if (!head) return;
  const rest = branches.filter((branch) => branch !== head);
  const base = trunk ?? (await pickBranch(rest, 'Review Against'));
  if (!base) return;
  const range = { base: base.name, head: head.name };
  await review(editor, api, `Review ${head.name}`, `${head.name}: ${head.subject}`, range);
}

/** One turn has had the checks already, so only a model can add to them. */
export async function reviewTurns({ editor, api, task }: Subject, which: 'turn' | 'conversation'): Promise<void> {
  const { models } = editor;
  if (which === 'turn' && !(await models.canReview()) && !(await models.setUp())) return;
  await review(editor, api, `Review the ${capitalise(which)}`, '', { [which]: task.id });
}

async function review(editor: Editor, api: Api, title: string, goal: string, range?: Draft['range']) {
  const brief = Brief.parse({ goal, noModel: !(await editor.models.canReview()) });
  const draft = draftOf(editor, api, { title, kind: 'review', brief, range });
  await startFromPrompt(draft, () => startReview(editor, api, brief, range));
}

async function startReview(editor: Editor, api: Api, brief: Brief, range: Draft['range']) {
  const started = await startRound(editor, api, (more) => api.review({ brief: withAdditions(brief, more), ...range }));
  if (started) void reportingFailures(() => showDiffAfterwards(editor, api, started));
  return started;
}

/** A reviewer who has waited at the panel goes on to the diff, at its first finding. Anyone else is left alone. */
async function showDiffAfterwards({ panels, navigator }: Editor, { root }: Api, { id, done }: Started) {
  const task = await done.catch(() => undefined);
  if (task?.state !== 'awaiting-decision' || task.stopRequested || panels.active()?.id !== id) return;
  await navigator.begin({ address: { root, id }, task, round: task });
}

/** With no origin, the person is asked for a folder. The plan then waits in the panel for their approval. */
export async function audit(editor: Editor, origin?: Origin): Promise<void> {
  const api = await editor.repositories.pick(origin?.uris[0]);
  if (!api) return;
  const paths = origin?.uris.flatMap((uri) => pathIn(api.root, uri) ?? []) ?? (await askFolder());
  if (!paths || !(await offerSaveBeforeStart(api.root))) return;
  const whole = paths.includes('');
  const brief = Brief.parse({
    goal: `Audit ${whole ? 'the whole repository' : nameSome(paths.map(displayPath))}`,
    scope: whole ? [] : paths.map(literalScope),
    noModel: !(await editor.models.canReview()),
  });
  const draft = draftOf(editor, api, { title: 'Audit', kind: 'audit', brief });
  await startFromPrompt(draft, () =>
    startRound(editor, api, (more) => api.audit({ brief: withAdditions(brief, more) })),
  );
}

async function askFolder(): Promise<string[] | undefined> {
  const prompt = "From the repository's root. Leave it empty for the whole repository.";
  const folder = await askText({ title: 'Audit Folder', prompt, placeHolder: 'src/auth' });
  return folder === undefined ? undefined : [folder.replaceAll('\\', '/').replace(/^\.?(\/+|$)|\/+$/g, '')];
}
