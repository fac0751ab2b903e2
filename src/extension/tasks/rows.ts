import { basename } from 'node:path';
import * as vscode from 'vscode';
import { formatUsd } from '../../record/budget.ts';
import { dotted } from '../../task/views/text.ts';
import type { TaskAddress, TaskView } from '../../task/panel/actions.ts';
import { labelsOf, type Tone } from '../../task/views/task.ts';
import { type AgentStatus, isRunning, type Task } from '../../record/task.ts';
import { count, shorten } from '../../record/text.ts';
import { keyOf } from '../task-view.ts';

const COLOURS: Record<Tone, string | undefined> = {
  good: 'charts.green',
  bad: 'list.errorForeground',
  warning: 'list.warningForeground',
  neutral: undefined,
};

/** A row of the tree. Commands from its menus get it as their argument, so a task's row is also its address. */
export type Row = vscode.TreeItem & { children?: Row[]; address?: TaskAddress };

export function branch(row: Row, children: Row[]): Row {
  const { Expanded, None } = vscode.TreeItemCollapsibleState;
  return Object.assign(row, { children, collapsibleState: children.length ? Expanded : None });
}

export const oneLine = (text: string) => shorten(text.replace(/\s+/g, ' '), 200);

export function icon(name: string, tone: Tone = 'neutral'): vscode.ThemeIcon {
  const colour = COLOURS[tone];
  return new vscode.ThemeIcon(name, colour ? new vscode.ThemeColor(colour) : undefined);
}

/** What the task has cost, against its budget while it runs. Empty if no model was paid. */
export function spending(task: Task): string {
  if (task.replay || task.agents.every(({ model }) => model === null)) return '';
  const { cost, budget } = task;
  if (!isRunning(task)) return formatUsd(cost.usd);
  if (cost.usd !== null) return `${formatUsd(cost.usd)} of ${formatUsd(budget.usd)}`;
  return `${Math.ceil(cost.tokens / 1000)}k of ${Math.ceil(budget.tokens / 1000)}k tokens`;
}

export function taskRow(
  { task, address, title, status, actions }: TaskView,
  nameRepository: boolean,
  parent = '',
): Row {
  const facts = dotted(
    nameRepository && basename(address.root),
    ...labelsOf(task),
    status.label,
    spending(task),
    task.brief.noModel && !task.turn && 'Model-free',
  );
  const command = { title: 'Open', command: 'countersign.openTask', arguments: [address] };
  const row: Row = {
    id: keyOf(address),
    // A short label leaves room for the state and the cost in a narrow sidebar.
    label: shorten(title, 22),
    description: facts,
    tooltip: `${title}\n${facts} · Task ${task.id}`,
    accessibilityInformation: { label: `${title}. ${facts}` },
    iconPath: icon(status.icon, status.tone),
    contextValue: actions.map(({ action }) => `<${action}>`).join(''),
  };
  return rooted(branch(row, isRunning(task) ? liveRows(task, address) : []), parent, { address, command });
}

/** Makes ids unique in the tree. It remembers that a row without children was not expanded, so one with them is another. */
function rooted({ children = [], ...row }: Row, parent: string, shared: Row): Row {
  const id = `${parent}/${row.id}${children.length ? '/open' : ''}`;
  return { ...shared, ...row, id, children: children.map((child) => rooted(child, id, shared)) };
}

/** What waits for an answer, then a lane for each agent, or else what the harness is doing. */
function liveRows(task: Task, address: TaskAddress): Row[] {
  const questions = task.questions.map(({ id, action, rule }): Row => {
    const command = { title: 'Answer', command: 'countersign.answer', arguments: [{ ...address, question: id }] };
    return {
      id,
      label: oneLine(action),
      tooltip: `${action}\n${rule}`,
      iconPath: icon('question', 'warning'),
      command,
    };
  });
  const idle = !questions.length && task.agents.every(({ exit }) => exit !== null);
  const step: Row = { id: 'step', label: task.step || 'Working', iconPath: icon('tools') };
  return [...questions, ...task.agents.map((lane) => laneRow(task, lane)), ...(idle ? [step] : [])];
}

/** Its step is a row of its own, because a sidebar has no room for both that and the cost. */
function laneRow({ replay }: Task, { id, model, exit, step, cost }: AgentStatus): Row {
  const spent = model === null ? [] : [count(cost.toolCalls, 'call'), ...(replay ? [] : [formatUsd(cost.usd)])];
  const steps =
    exit !== 'finished' && step ? [{ id: 'step', label: '', description: oneLine(step), tooltip: step }] : [];
  const row: Row = {
    id: `lane/${id}`,
    label: id,
    description: spent.join(' · '),
    tooltip: `${id}, on ${model ?? 'an outside command'}`,
    iconPath: exit === null ? icon('hubot') : exit === 'finished' ? icon('check') : icon('warning', 'warning'),
  };
  return branch(row, steps);
}
