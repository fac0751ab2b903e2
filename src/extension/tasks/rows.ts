import { basename } from 'node:path';
import * as vscode from 'vscode';
import { formatUsd } from '../../record/budget.ts';
import type { TaskAddress, TaskView, Tone } from '../../record/panel.ts';
import { type AgentLane, isRunning, type Task } from '../../record/task.ts';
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

function icon(name: string, tone: Tone = 'neutral'): vscode.ThemeIcon {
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

export function taskRow({ task, address, title, status, actions }: TaskView, nameRepository: boolean): Row {
  const facts = [
    task.replay && 'Replay',
    status.label,
    spending(task),
    task.brief.noModel && 'Model-free',
    task.sandbox?.sandboxed === false && 'Not sandboxed',
    task.incident && 'Incident',
    nameRepository && basename(address.root),
  ]
    .filter(Boolean)
    .join(' · ');
  const command = { title: 'Open', command: 'countersign.openTask', arguments: [address] };
  const children = (isRunning(task) ? liveRows(task, address) : []).map((child) => ({
    command,
    ...child,
    id: `${keyOf(address)}/${child.id}`,
    address,
  }));
  const row: Row = {
    // The tree remembers that a row without children was not expanded, so a running task is another row.
    id: `${keyOf(address)}${children.length ? '/running' : ''}`,
    address,
    // A short label leaves room for the state and the cost in a narrow sidebar.
    label: shorten(title, 22),
    description: facts,
    tooltip: `${title}\n${facts} · Task ${task.id}`,
    accessibilityInformation: { label: `${title}. ${facts}` },
    iconPath: icon(status.icon, status.tone),
    contextValue: actions.map(({ action }) => `<${action}>`).join(''),
    command,
  };
  return branch(row, children);
}

/** What waits for an answer, then a lane for each agent, or else what the harness is doing. */
function liveRows(task: Task, address: TaskAddress): Row[] {
  const questions = task.questions.map(({ id, action, rule }): Row => {
    const command = { title: 'Answer', command: 'countersign.answer', arguments: [{ ...address, question: id }] };
    const label = shorten(action.replace(/\s+/g, ' '), 200);
    return { id, label, tooltip: `${action}\n${rule}`, iconPath: icon('question', 'warning'), command };
  });
  const idle = !questions.length && task.agents.every(({ exit }) => exit !== null);
  const step: Row = { id: 'step', label: task.step || 'Working', iconPath: icon('tools') };
  return [...questions, ...task.agents.map((lane) => laneRow(task, lane)), ...(idle ? [step] : [])];
}

function laneRow({ replay }: Task, { id, model, exit, step, cost }: AgentLane): Row {
  const spent = model === null ? [] : [count(cost.toolCalls, 'call'), ...(replay ? [] : [formatUsd(cost.usd)])];
  const facts = [exit === 'finished' ? '' : shorten(step, 40), ...spent].filter(Boolean).join(' · ');
  return {
    id: `lane/${id}`,
    label: id,
    description: facts,
    tooltip: [`${id}, on ${model ?? 'an outside command'}`, step, spent.join(' · ')].filter(Boolean).join('\n'),
    iconPath: exit === null ? icon('hubot') : exit === 'finished' ? icon('check') : icon('warning', 'warning'),
  };
}
