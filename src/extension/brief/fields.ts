import * as vscode from 'vscode';
import type { ResultOf } from '../../api/client.ts';
import { type Budget, UNITS } from '../../record/budget.ts';
import { pickBranch } from '../commands/branches.ts';
import { askText, plain } from '../notify.ts';
import { budgetText, checksText, type Draft, modelText, scopeText } from './draft.ts';
import { capitalise } from '../../task/views/text.ts';
import { askLimit } from './limits.ts';

/** One part of the brief. A prompt that is cancelled leaves it as it was. */
interface Field {
  icon: string;
  name: string;
  applies?: (draft: Draft) => boolean;
  text: (draft: Draft, plan: ResultOf<'rules'>) => string | Promise<string>;
  edit: (draft: Draft) => Promise<unknown>;
}

export const FIELDS: Field[] = [
  {
    icon: 'git-compare',
    name: 'Against',
    applies: ({ range }) => range?.base !== undefined,
    text: ({ range }) => `the merge base with ${range?.base}`,
    async edit({ range, api }) {
      const base = await pickBranch(await api.branches(), 'Review Against');
      if (range && base) range.base = base.name;
    },
  },
  {
    icon: 'target',
    name: 'Scope',
    text: ({ brief }) => scopeText(brief),
    edit: ({ brief, kind }) =>
      editPatterns(brief, 'scope', 'Scope', kind === 'audit' ? 'What is read' : 'What may change'),
  },
  {
    icon: 'lock',
    name: 'Must not touch',
    applies: ({ kind }) => kind !== 'audit',
    text: ({ brief }) => brief.protect.join(', ') || 'only what the policy protects',
    edit: ({ brief }) => editPatterns(brief, 'protect', 'Must Not Touch', 'What must stay as it is'),
  },
  {
    icon: 'question',
    name: 'Security question',
    text: ({ brief }) => brief.securityQuestion ?? 'none',
    async edit({ brief }) {
      const question = await askText({
        title: 'Security Question',
        prompt: 'Every reviewer keeps this in mind.',
        placeHolder: "Can one customer reach another's cart?",
        value: brief.securityQuestion,
      });
      if (question !== undefined) brief.securityQuestion = question || undefined;
    },
  },
  { icon: 'beaker', name: 'Checks', text: ({ brief }, plan) => checksText(brief, plan), edit: editChecks },
  {
    icon: 'eye',
    name: 'Lenses',
    text: ({ brief }) => (brief.noModel ? 'model-free only' : brief.lenses.join(', ') || 'chosen from the diff'),
    edit: editLenses,
  },
  {
    icon: 'verified',
    name: 'Independent test',
    applies: ({ brief, kind }) => !brief.noModel && !brief.noChecks && kind !== 'audit',
    text: (draft) =>
      hasIndependentTest(draft) ? 'written from the goal, by a model that never sees the change' : 'none',
    edit: toggleIndependentTest,
  },
  {
    icon: 'hubot',
    name: 'Model',
    text: modelText,
    async edit({ brief, models }) {
      const hadNone = !(await models.ready());
      const choice = await models.pick();
      if (choice) Object.assign(brief, choice, hadNone && { noModel: false });
    },
  },
  { icon: 'credit-card', name: 'Budget', text: budgetText, edit: editBudget },
];

async function editPatterns(brief: Draft['brief'], key: 'scope' | 'protect', title: string, meaning: string) {
  const prompt = `${meaning}, as gitignore patterns with commas between.`;
  const text = await askText({ title, prompt, value: brief[key].join(', '), placeHolder: 'src/cart/**, *.sql' });
  if (text !== undefined) brief[key] = text.split(/(?<!\\),/).flatMap((pattern) => pattern.trim() || []);
}

async function editChecks({ brief, plan }: Draft): Promise<void> {
  const { source, checks } = await plan;
  const fixed = source === 'policy';
  const command = await askText({
    title: 'Checks',
    prompt: fixed
      ? "A command to run as well as the policy's checks."
      : 'It runs on fresh copies of the code before and after the change. Leave it empty to run none.',
    value: brief.checks[0] ?? (fixed ? '' : checks[0]?.run),
  });
  if (command !== undefined) Object.assign(brief, { checks: command ? [command] : [], noChecks: !command && !fixed });
  if (brief.noChecks) brief.independentTest = undefined;
}

async function editLenses({ brief, api, models }: Draft): Promise<void> {
  if (!(await models.canReview()) && !(await models.setUp())) return;
  const automatic = { label: 'Choose from the diff', detail: 'A small change gets a small review.' };
  const byHand = { label: 'Choose them myself…', detail: "The policy's risks can add more." };
  const none = { label: 'Model-free only', detail: 'The checks and the rules run. No model reads the change.' };
  const way = await vscode.window.showQuickPick([automatic, byHand, none], { title: 'Lenses' });
  if (way === automatic || way === none) Object.assign(brief, { lenses: [], noModel: way === none });
  if (way === none) brief.independentTest = undefined;
  if (way !== byHand) return;
  const items = (await api.lenses()).map(({ id, about }) => {
    return { id, label: plain(id), description: plain(about), picked: brief.lenses.includes(id) };
  });
  const picked = await vscode.window.showQuickPick(items, { title: 'Model Lenses', canPickMany: true });
  if (picked) Object.assign(brief, { lenses: picked.map(({ id }) => id), noModel: !picked.length });
  if (brief.noModel) brief.independentTest = undefined;
}

const hasIndependentTest = ({ brief, kind }: Draft) => brief.independentTest ?? kind === 'fix';

/** A review has no goal of the person's until they give one. */
async function toggleIndependentTest(draft: Draft): Promise<void> {
  const { brief, kind } = draft;
  if (kind === 'fix' || hasIndependentTest(draft)) {
    brief.independentTest = !hasIndependentTest(draft);
    return;
  }
  const prompt = 'What should the change do? The test is written from these words alone.';
  const goal = await askText({ title: 'Independent Test', prompt, placeHolder: 'An empty cart costs nothing.' });
  if (goal) Object.assign(brief, { goal, independentTest: true });
}

async function editBudget({ brief, plan }: Draft): Promise<void> {
  const budget = { ...(await plan).policy.budget, ...brief.budget };
  const items = Object.entries(UNITS).map(([name, unit]) => {
    const label = capitalise(unit);
    const key = name as keyof Budget;
    return { key, label, description: budget[key].toLocaleString('en') };
  });
  const limit = await vscode.window.showQuickPick(items, { title: 'Budget', placeHolder: 'One budget for all agents' });
  if (!limit) return;
  const { key, label } = limit;
  const prompt = 'A spent budget stops the agents and keeps their work.';
  const amount = await askLimit(key, { title: `Budget: ${label}`, prompt, value: budget[key] });
  if (amount !== undefined) brief.budget = { ...brief.budget, [key]: amount };
}
